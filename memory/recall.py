"""What a reply is given of the user's memory."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from common.database import one_row
from inference.chat import estimate_tokens
from memory import notes, questions
from memory.history import search_history
from memory.models import Memory, Summary
from memory.periods import period_in
from memory.preferences import memory_mode
from memory.querying import Query
from memory.ranking import Ranked, rank
from search.terms import content_terms

MOST_RELEVANT = 6
MOST_STANDING = 40
ALWAYS_GIVEN = Q(pinned=True) | Q(kind=Memory.Kind.INSTRUCTION) | Q(slot=":name")
_WANTS_IDEAS = re.compile(r"\b(?:should I|recommend\w*|suggest\w*|ideas?|for me)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Recalled:
    memories: list[Memory] = field(default_factory=list)
    past: list[str] = field(default_factory=list)  # lines about earlier conversations
    in_use: bool = True  # false where memory is off, or the chat temporary


def recall(
    user: Any,
    text: str,
    *,
    conversation_id: int | None,
    remote: bool,
    budget_tokens: int,
    earlier: Sequence[str] = (),
    temporary: bool = False,
    persona_id: int | None = None,
) -> Recalled:
    """`earlier` is what the user said before in this conversation, as far as the model will see it."""
    if temporary or memory_mode(user) == "off":
        return Recalled(in_use=False)
    about_life = questions.is_about_own_life(text)
    said_here = about_life and any(_tells(text, said) for said in earlier[-50:])

    query = Query(user.pk, text)
    standing: list[Memory] = []
    ranked: list[Ranked] = []
    if one_row("SELECT 1 FROM memory_memory WHERE user_id = %s LIMIT 1", user.pk):
        mine = Memory.objects.filter(Q(persona_id=None) | Q(persona_id=persona_id), user=user)
        mine = mine.filter(local_only=False) if remote else mine
        standing = list(mine.active().filter(ALWAYS_GIVEN).light().order_by("-pinned", "-last_said_at")[:MOST_STANDING])
        ranked = rank(query, _in_force(mine, text), MOST_RELEVANT) if content_terms(text) else []
    answering = [one.memory for one in ranked if about_life and _answers(text, one)]
    generous = 3 if remote or _WANTS_IDEAS.search(text) else 0
    relevant = answering or [one.memory for place, one in enumerate(ranked) if one.relevant or place < generous]

    past: list[str] = []
    about_talk = questions.is_about_earlier_talk(text)
    if about_talk or (about_life and not answering and not said_here):
        past = _past_talk(user, query, conversation_id, about_life=not about_talk)

    given = _within(budget_tokens - notes.FRAME_TOKENS, [*answering, *standing, *relevant])
    left = budget_tokens - notes.FRAME_TOKENS - sum(estimate_tokens(notes.line_for(memory)) for memory in given)
    while past[1:] and sum(map(estimate_tokens, past)) > left:
        past.pop()
    if given:
        used = Memory.objects.filter(pk__in=[memory.pk for memory in given])
        used.update(use_count=F("use_count") + 1, last_used_at=timezone.now())
    return Recalled(given, past)


def _in_force(mine: Any, text: str) -> QuerySet[Memory]:
    if not questions.is_about_the_past(text):
        return mine.active()
    return mine.exclude(status=Memory.Status.PENDING).exclude(status=Memory.Status.SUPERSEDED, local_only=True)


def _answers(question: str, ranked: Ranked) -> bool:
    akin = ranked.answers or (ranked.relevant and not questions.is_specific(question))
    return questions.may_answer(question, ranked.memory.text, by_meaning=akin)


def _tells(question: str, said: str) -> bool:
    return not questions.is_about_own_life(said) and questions.may_answer(question, said)


def _within(tokens: int, memories: Sequence[Memory]) -> list[Memory]:
    given = []
    for memory in dict.fromkeys(memories):
        if (cost := estimate_tokens(notes.line_for(memory))) <= tokens:
            given.append(memory)
            tokens -= cost
    return given


def _past_talk(user: Any, query: Query, conversation_id: int | None, *, about_life: bool) -> list[str]:
    period = period_in(query.text, timezone.localdate(timezone=user.zone))
    hits: list[Any] = search_history(user, query, 10, outside=conversation_id)
    if about_life:
        hits = [one for one in hits if one.role == "user" and questions.was_asserted(query.text, one.open_text)]
    elif period:
        first, last = period.bounds(user.zone)
        hits = [one for one in hits if first <= one.said_at <= last]
    if about_life or questions.names_a_topic(query.text.replace(period.words, "") if period else query.text):
        wanted = set(content_terms(query.text))
        hits = [one for one in hits if about_life or (one.logit or -9) > -6 or wanted & set(one.terms)]
        return [notes.line_for_message(one, user.zone) for one in hits[:3]]
    summaries = Summary.objects.filter(user=user).exclude(conversation_id=conversation_id or 0)
    summaries = summaries.filter(conversation_id__in={one.conversation_id for one in hits}) if period else summaries
    when = {one.conversation_id: one.said_at for one in hits if period}
    lines = [
        notes.line_for_summary(one, when.get(one.conversation_id, one.updated_at), user.zone)
        for one in summaries.order_by("-through_message_id")[: 3 if period else 1]
    ]
    return lines or [notes.line_for_message(one, user.zone) for one in hits[:3]]
