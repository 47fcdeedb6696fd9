"""Picking up the thread: asking once how something went, that the user said was coming."""

from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from companion.accounts.models import User
from companion.personas.models import ClosedThread, Persona
from memory.learning.dating import AFTERMATH
from memory.models import Memory
from memory.preferences import memory_mode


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
    passed = open_threads(user, persona).filter(happens_on__lt=today, local_only=False)
    # A plan for a whole month has passed only when its expiry is near.
    last = passed.filter(expires_at__lt=timezone.now() + AFTERMATH).last()
    if last is None or memory_mode(user) == "off":
        return None
    return Opener(last, _("You told me: “%(note)s” How did it go?") % {"note": last.text})


def close_thread(memory: Memory) -> bool:
    """False if it was closed already."""
    return ClosedThread.objects.get_or_create(memory=memory)[1]
