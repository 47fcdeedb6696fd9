"""Chooses what a reply is given of memory. Both memories and earlier chats are searched for every message."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import F, Q
from django.utils import timezone

from common.users import User
from inference.chat import estimate_tokens
from memory.categories import SLOTS
from memory.classifiers.commands import ASKING, Command
from memory.models import Memory, MemoryQuerySet, Preferences, Utterance
from memory.preferences import memory_mode
from memory.recall import prompt
from memory.recall.history import Hit, bounds_in, excerpt_of, search_history
from memory.recall.querying import Query
from memory.recall.ranking import rank

MOST_RELEVANT, MOST_STANDING = 6, 40
NEAREST_ANYWAY = 3  # given even if they seem beside the point, where that costs little or the user asks
ALWAYS_GIVEN = Q(pinned=True) | Q(kind=Memory.Kind.INSTRUCTION) | Q(slot__in=SLOTS.values())

CONVINCING = -3.0  # the reranker's logit


@dataclass(frozen=True)
class Depth:
    """How far to look among earlier messages."""

    reranked: int
    most: int
    least_logit: float


UNASKED = Depth(5, 2, 0.0)
USERS_WORDS = Depth(20, 6, -9.0)
REPLIES = Depth(8, 2, -6.0)
BEHIND_THE_BEST = 11.0  # logits
REPLY_MUST_LEAD = 1.5  # logits. A reply mostly repeats the user at length, with guesses added


@dataclass(frozen=True)
class Recalled:
    memories: list[Memory] = field(default_factory=list)
    past: list[Hit] = field(default_factory=list)  # oldest first
    in_use: bool = True  # false where memory is off, or the chat temporary


@dataclass(frozen=True)
class ReplyContext:
    """Where the reply is being written."""

    conversation_id: int
    reply_id: int
    shown_from: int  # the oldest message of this conversation that the prompt holds anyway
    persona_id: int | None
    remote: bool
    has_passages: bool  # the library has something on the message


def recall(user: User, query: Query, command: Command, context: ReplyContext, *, budget_tokens: int) -> Recalled:
    if memory_mode(user) == Preferences.Mode.OFF:
        return Recalled(in_use=False)
    memories = _memories(user, query, command, context)
    past: list[Hit] = []
    if command != "tell" or not memories:
        past = _past(user, query, context, memories, asked=command in ASKING)

    tokens_left = budget_tokens - prompt.FRAME_TOKENS
    reserved_for_past = 0
    if past:  # or many memories would crowd out every earlier message
        reserved_for_past = budget_tokens // 3
    given: list[Memory] = []
    for memory in dict.fromkeys(memories):
        cost = estimate_tokens(prompt.line_for(memory))
        if cost <= tokens_left - reserved_for_past:
            given.append(memory)
            tokens_left -= cost
    quoted: list[Hit] = []
    for hit in past:
        cost = estimate_tokens(prompt.line_for_message(hit, user.zone))
        if cost <= tokens_left:
            quoted.append(hit)
            tokens_left -= cost

    if given:
        used = Memory.objects.filter(pk__in=[memory.pk for memory in given])
        used.update(use_count=F("use_count") + 1, last_used_at=timezone.now())
    quoted.sort(key=lambda hit: (hit.said.said_at, hit.said.message_id))
    return Recalled(given, quoted)


def _memories(user: User, query: Query, command: Command, context: ReplyContext) -> list[Memory]:
    mine = Memory.objects.filter(Q(persona_id=None) | Q(persona_id=context.persona_id), user=user)
    if context.remote:
        mine = mine.filter(local_only=False)
    by_weight = mine.active().light().order_by("-pinned", "-importance", "-last_said_at")
    if command == "tell":
        return list(by_weight[:MOST_STANDING])
    standing = list(by_weight.filter(ALWAYS_GIVEN)[:MOST_STANDING])
    candidates = _with_history(mine) if command == "recall" else mine.active()
    ranked = rank(query, candidates, MOST_RELEVANT)
    given_anyway = 0
    if context.remote or command == "recall" or not context.has_passages:
        given_anyway = NEAREST_ANYWAY
    relevant = [one.memory for place, one in enumerate(ranked) if one.relevant or place < given_anyway]
    if command == "recall":
        return [*relevant, *standing]
    return [*standing, *relevant]


def _with_history(mine: MemoryQuerySet) -> MemoryQuerySet:
    return mine.exclude(status=Memory.Status.PENDING).exclude(status=Memory.Status.SUPERSEDED, local_only=True)


def _past(user: User, query: Query, context: ReplyContext, memories: Sequence[Memory], *, asked: bool) -> list[Hit]:
    """Best first."""
    in_the_prompt = Q(conversation_id=context.conversation_id, message_id__gte=context.shown_from)
    among = Q(message_id__lt=context.reply_id) & ~in_the_prompt
    among &= ~Q(open_text__iexact=query.text)  # the same question, asked before, would match best and tell nothing
    if not asked:
        # What the user told of their life. An old answer would only compete with the documents.
        among &= Q(personal=True) & ~Q(message_id__in=[memory.message_id for memory in memories if memory.message_id])
        return [hit for hit in _search(user, query, among, UNASKED) if hit.logit is not None]
    said = _search(user, query, among & Q(role="user"), USERS_WORDS)
    replies = _search(user, query, among & Q(role="assistant"), REPLIES)
    best = max(map(_logit, said), default=-math.inf)
    found = [hit for hit in replies if _logit(hit) >= best + REPLY_MUST_LEAD]
    found += [hit for hit in said if _logit(hit) >= best - BEHIND_THE_BEST]
    if max(map(_logit, found), default=-math.inf) < CONVINCING:
        return _by_time(user, query.text, among, USERS_WORDS.most) or found
    return found


def _search(user: User, query: Query, among: Q, depth: Depth) -> list[Hit]:
    hits = search_history(user, query, depth.reranked, among=among, reranked=depth.reranked)
    return [hit for hit in hits if hit.logit is None or hit.logit >= depth.least_logit][: depth.most]


def _logit(hit: Hit) -> float:
    """Without the reranker, every hit is as doubtful as the next."""
    return USERS_WORDS.least_logit if hit.logit is None else hit.logit


def _by_time(user: User, text: str, among: Q, most: int) -> list[Hit]:
    """A question that names a day, and no topic, gets the openings of that day's chats."""
    if not (bounds := bounds_in(text, user)):
        return []
    said = Utterance.objects.filter(among, user=user, role="user", said_at__range=bounds).exclude(open_text="")
    openings = said.light().order_by("-conversation_id", "message_id").distinct("conversation_id")[:most]
    return [Hit(one, excerpt_of(one.open_text), 0, None) for one in openings]
