"""A persona's picture of its relationship with one user."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Min
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from companion.accounts.models import User
from companion.personas.models import Persona, Relationship
from companion.personas.threads import open_threads
from memory.forget import Forgotten
from memory.learning.dates import written
from memory.learning.summaries import tenor_of
from memory.models import Memory, Summary
from memory.screening import fit_to_leave

MOODS = {
    "calm": _("Calm"),
    "cheerful": _("Cheerful"),
    "stressed": _("Stressed"),
    "frustrated": _("Frustrated"),
    "low": _("Low"),
}
TONES = {
    "cheerful": "The user has been cheerful: share their good mood.",
    "stressed": "The user has been stressed: be calm and reassuring.",
    "frustrated": "The user has been frustrated: be patient, and take small steps.",
    "low": "The user has been feeling low: be gentle.",
}
OF_LATE = timedelta(days=7)
THEMES = 5


@dataclass(frozen=True)
class Picture:
    since: datetime | None
    chats: int
    themes: list[tuple[int, str]]  # each with its conversation
    mood: str
    threads: list[Memory]
    note: str


def picture_of(user: User, persona: Persona) -> Picture:
    corrected = _corrections(user, persona)
    together = user.conversations.filter(persona=persona, temporary=False).aggregate(
        since=Min("created_at"), chats=Count("pk")
    )
    summaries = _summaries(user, persona, corrected)
    themes = [(one.conversation_id, one.text.partition(" · ")[0][:120]) for one in summaries]
    threads = list(open_threads(user, persona)[:THEMES])
    return Picture(together["since"], together["chats"], themes, _mood(summaries, corrected), threads, corrected.note)


def notes_on(user: User, persona: Persona, text: str, *, whole: bool) -> list[str]:
    """Lines for the prompt. A small model is given the tone and the user's own note, and no more to stray after."""
    corrected = _corrections(user, persona)
    summaries = _summaries(user, persona, corrected)
    mood = now if (now := tenor_of([text])) != "calm" else _mood(summaries, corrected)
    lines = [
        TONES.get(mood, ""),
        corrected.note and f"The user wants you to know: {fit_to_leave(user.pk, corrected.note)}",
    ]
    if whole and summaries:
        picture = picture_of(user, persona)
        since = written((picture.since or timezone.now()).date())
        lines.append(
            f"You have talked since {since}. Recent themes: {'; '.join(theme for _chat, theme in picture.themes)}"
        )
    return list(filter(None, lines))


def forget(forgotten: Forgotten) -> None:
    for relationship in Relationship.objects.filter(user=forgotten.user_id):
        if forgotten.everything:
            relationship.delete()
        elif forgotten.repeated_in(relationship.note):
            Relationship.objects.filter(pk=relationship.pk).update(note="")


def _corrections(user: User, persona: Persona) -> Relationship:
    return Relationship.objects.filter(user=user, persona=persona).first() or Relationship()


def _summaries(user: User, persona: Persona, corrected: Relationship) -> list[Summary]:
    recent = user.conversations.filter(persona=persona).exclude(pk__in=corrected.dropped_themes).order_by("-updated_at")
    return list(
        Summary.objects.filter(user=user, conversation_id__in=recent.values("pk")[:20]).order_by("-updated_at")[:THEMES]
    )


def _mood(summaries: list[Summary], corrected: Relationship) -> str:
    after = timezone.now() - OF_LATE
    told = bool(corrected.mood_set_at and corrected.mood_set_at > after)
    after = corrected.mood_set_at if told and corrected.mood_set_at else after
    felt = Counter(one.tenor for one in summaries[:3] if one.updated_at > after and one.tenor != "calm")
    return felt.most_common(1)[0][0] if felt else corrected.mood if told else "calm"
