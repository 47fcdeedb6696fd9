"""Picking up the thread: asking once how something went, that the user said was coming."""

import re
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from companion.accounts.models import User
from companion.personas.models import ClosedThread, Persona
from memory.models import Memory
from memory.preferences import memory_mode

_OCCASION = re.compile(
    r"(?:^Has (?:an?|their) |\b(?:about|for) their |^(?!Is |Has |Will ))([\w' -]{3,40}?)(?: is)? on \d"
)


@dataclass(frozen=True)
class Opener:
    memory: Memory
    text: str


def open_threads(user: User, persona: Persona | None) -> QuerySet[Memory]:
    """Only a plan expires, so these are the events that were still to come when they were told."""
    plans = Memory.objects.active().filter(
        user=user, kind=Memory.Kind.EVENT, expires_at__isnull=False, closed_thread=None
    )
    plans = plans.filter(Q(persona_id=None) | Q(persona_id=persona and persona.pk), happens_on__gte=F("said_at__date"))
    return plans.light().order_by("happens_on")


def opener_for(user: User, persona: Persona | None) -> Opener | None:
    today = timezone.localdate(timezone=user.zone)
    passed = open_threads(user, persona).filter(happens_on__lt=today, text__regex=r" on \d").exclude(quote="").last()
    if not (passed and passed.happens_on) or memory_mode(user) == "off":
        return None
    day = date_format(passed.happens_on, "l" if (today - passed.happens_on).days < 7 else "j F")
    when = _("yesterday") if (today - passed.happens_on).days == 1 else _("on %(day)s") % {"day": day}
    if (occasion := _OCCASION.search(passed.text)) and (occasion.start(1) or " is on " in passed.text):
        what = occasion[1] if occasion[1] in passed.quote else occasion[1][0].lower() + occasion[1][1:]
        return Opener(passed, _("Your %(what)s was %(when)s. How did it go?") % {"what": what, "when": when})
    return Opener(
        passed, _("You told me, “%(quote)s”. That was %(when)s. How did it go?") % {"quote": passed.quote, "when": when}
    )


def close_thread(memory: Memory) -> bool:
    """False if it was closed already."""
    return ClosedThread.objects.get_or_create(memory=memory)[1]
