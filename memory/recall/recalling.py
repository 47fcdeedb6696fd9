"""Chooses what a reply is given of memory. Both memories and earlier chats are searched for every message."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import F, Q
from django.utils import timezone

from common.users import User
from inference.chat import estimate_tokens
from memory.classifiers.commands import ASKING, Command
from memory.learning.sorts import SLOTS
from memory.models import Memory, MemoryQuerySet, Preferences, Utterance
from memory.preferences import memory_mode
from memory.recall import prompt
from memory.recall.history import Hit, bounds_in, excerpt_of, search_history
from memory.recall.querying import Query
from memory.recall.ranking import rank

MOST_RELEVANT, MOST_STANDING = 6, 40
NEAREST_ANYWAY = 3  # given even if they seem beside the point, where that costs little or the user asks
ALWAYS_GIVEN = Q(pinned=True) | Q(kind=Memory.Kind.INSTRUCTION) | Q(slot__in=SLOTS.values())

# How many earlier messages are reranked, how many may be given, and the logit that they need.
WHEN_ASKED = (24, 5, -8.5)
UNASKED = (5, 2, 0.0)
CONVINCING = -3.0
BEHIND_THE_BEST = 7.0  # logits


@dataclass(frozen=True)
class Recalled:
    memories: list[Memory] = field(default_factory=list)
    past: list[Hit] = field(default_factory=list)  # oldest first
    in_use: bool = True  # false where memory is off, or the chat temporary


@dataclass(frozen=True)
class Setting:
    """Where the reply is being written."""

    conversation_id: int
    reply_id: int
    shown_from: int  # the oldest message of this conversation that the prompt holds anyway
    persona_id: int | None
    remote: bool
    has_passages: bool  # the library has something on the message


def recall(user: User, query: Query, command: Command, setting: Setting, *, budget_tokens: int) -> Recalled:
    asked = command in ASKING
    if memory_mode(user) == Preferences.Mode.OFF:
        return Recalled(in_use=False)
    memories = _memories(user, query, command, setting)
    past = [] if command == "tell" and memories else _past(user, query, asked, setting, memories)

    left = budget_tokens - prompt.FRAME_TOKENS
    given: list[Memory] = []
    for memory in dict.fromkeys(memories):
        if (cost := estimate_tokens(prompt.line_for(memory))) <= left - (budget_tokens // 3 if past else 0):
            given.append(memory)
            left -= cost
    quoted: list[Hit] = []
    for hit in past:
        if (cost := estimate_tokens(prompt.line_for_message(hit, user.zone))) <= left:
            quoted.append(hit)
            left -= cost
    if given:
        used = Memory.objects.filter(pk__in=[memory.pk for memory in given])
        used.update(use_count=F("use_count") + 1, last_used_at=timezone.now())
    return Recalled(given, sorted(quoted, key=lambda hit: (hit.said.said_at, hit.said.message_id)))


def _memories(user: User, query: Query, command: Command, setting: Setting) -> list[Memory]:
    mine = Memory.objects.filter(Q(persona_id=None) | Q(persona_id=setting.persona_id), user=user)
    mine = mine.filter(local_only=False) if setting.remote else mine
    by_weight = mine.active().light().order_by("-pinned", "-importance", "-last_said_at")
    if command == "tell":
        return list(by_weight[:MOST_STANDING])
    standing = list(by_weight.filter(ALWAYS_GIVEN)[:MOST_STANDING])
    ranked = rank(query, _with_history(mine) if command == "recall" else mine.active(), MOST_RELEVANT)
    anyway = NEAREST_ANYWAY if setting.remote or command == "recall" or not setting.has_passages else 0
    relevant = [one.memory for place, one in enumerate(ranked) if one.relevant or place < anyway]
    return [*relevant, *standing] if command == "recall" else [*standing, *relevant]


def _with_history(mine: MemoryQuerySet) -> MemoryQuerySet:
    return mine.exclude(status=Memory.Status.PENDING).exclude(status=Memory.Status.SUPERSEDED, local_only=True)


def _past(user: User, query: Query, asked: bool, setting: Setting, memories: Sequence[Memory]) -> list[Hit]:
    """Best first."""
    in_the_prompt = Q(conversation_id=setting.conversation_id, message_id__gte=setting.shown_from)
    among = Q(message_id__lt=setting.reply_id) & ~in_the_prompt
    if not asked:
        # What the user told of their life. An old answer would only compete with the documents.
        among &= Q(personal=True) & ~Q(message_id__in=[memory.message_id for memory in memories if memory.message_id])
    reranked, most, least = WHEN_ASKED if asked else UNASKED
    hits = search_history(user, query, reranked, among=among, reranked=reranked)
    best = max((hit.logit for hit in hits if hit.logit is not None), default=least)
    # A reply that repeats the user in fuller words scores higher, and must not crowd the user's own message out.
    needed = {"user": least, "assistant": max(least, best - BEHIND_THE_BEST)}
    found = [hit for hit in hits if _bears(hit, needed.get(hit.said.role, least), asked)][:most]
    if asked and best < CONVINCING:
        return _by_time(user, query.text, among, most) or found
    return found


def _bears(hit: Hit, least: float, asked: bool) -> bool:
    return asked if hit.logit is None else hit.logit >= least


def _by_time(user: User, text: str, among: Q, most: int) -> list[Hit]:
    """A question that names a day, and no topic, gets the openings of that day's chats."""
    if not (bounds := bounds_in(text, user)):
        return []
    said = Utterance.objects.filter(among, user=user, role="user", said_at__range=bounds).exclude(open_text="")
    openings = said.light().order_by("-conversation_id", "message_id").distinct("conversation_id")[:most]
    return [Hit(one, excerpt_of(one.open_text), 0, None) for one in openings]
