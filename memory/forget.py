"""Forgetting that holds. The words are cut from memory's copy of each message, so no replay can find them again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.utils import timezone

from memory.changes import announce
from memory.clauses import GAP
from memory.cutting import cut_facts
from memory.echoes import Echoes, Fact
from memory.locking import memory_lock
from memory.models import Memory, Preferences, Summary, Utterance
from memory.rebuilding import discard_summaries
from memory.said import Said
from memory.screening import facts_of

History = Literal["forget", "keep", "restore"]
_EMPTIED: dict[str, Any] = {"text": "", "open_text": "", "terms": [], "vector": None, "screened": False}
_EMPTIED |= {"cut": True, "distilled": True}


@dataclass(frozen=True)
class Forgotten:
    user_id: int
    memory_ids: frozenset[int]  # deleted or edited
    message_ids: frozenset[int]  # those that words were cut from
    conversation_ids: frozenset[int]
    everything: bool = False
    repeated_in: Callable[[str], bool] = lambda text: False  # whether a text tells what was forgotten


WordEraser = Callable[[int, dict[int, str]], None]
_handlers: list[Callable[[Forgotten], None]] = []
_erasers: list[WordEraser] = []


def on_forget(handler: Callable[[Forgotten], None]) -> Callable[[Forgotten], None]:
    """For whatever derives from memories or messages. The handler runs inside the transaction that forgets."""
    _handlers.append(handler)
    return handler


def on_erase_words(handler: WordEraser) -> WordEraser:
    """handler(user_id, {message_id: new_text}) rewrites the transcript, when the user asks for that too."""
    _erasers.append(handler)
    return handler


def forget(
    user: Any,
    memory_ids: Iterable[int],
    *,
    erase: bool = False,
    history: History = "forget",
    up_to: Said | Utterance | None = None,
) -> int:
    """Delete these memories of the user's, and return how many there were.

    `erase` takes their words out of the transcript too. `history` is the fate of the memories that they replaced.
    With `up_to`, later messages are left alone.
    """
    with memory_lock(user.pk):
        chosen = list(Memory.objects.filter(user=user, pk__in=list(memory_ids)).light())
        if not chosen:
            return 0
        leaving = chosen + _history_of(chosen) if history == "forget" else chosen
        facts = facts_of(leaving)
        remove(leaving, restore_history=history == "restore")
        forget_facts(user.pk, facts, [memory.pk for memory in leaving], erase=erase, up_to=up_to)
        return len(chosen)


def undo(user: Any, memory_id: int) -> bool:
    """Take back something just learned: what it replaced is current again."""
    return bool(forget(user, [memory_id], history="restore"))


def forget_words(user: Any, subject: str, *, command: Said | Utterance | None = None, erase: bool = False) -> int:
    """Forget what was said about a subject, memory or not, and return the number of messages that told of it.

    With `command`, the message that asked for this, it reaches only what was said until then.
    """
    fact = Fact.from_text(f" {subject}")
    if command:
        fact.quotes[command.message_id] = subject
    with memory_lock(user.pk):
        forgotten = forget_facts(user.pk, [fact], [], erase=erase, up_to=command)
    return len(forgotten.message_ids - {command.message_id if command else None})


def forget_messages(user: Any, message_ids: Sequence[int]) -> None:
    """Withhold the whole of these messages from every model."""
    with memory_lock(user.pk):
        utterances = Utterance.objects.filter(user=user, message_id__in=message_ids)
        conversations = frozenset(utterances.values_list("conversation_id", flat=True))
        utterances.update(**_EMPTIED, erasable=True)
        discard_summaries(user.pk, conversations)
        _notify(Forgotten(user.pk, frozenset(), frozenset(message_ids), conversations))


def forget_everything(user: Any, *, erase: bool = False) -> int:
    """Delete every memory, and withhold everything said so far from every model."""
    with memory_lock(user.pk):
        memories = list(Memory.objects.filter(user=user).light())
        ids = [memory.pk for memory in memories]
        if erase:
            erase_forgotten_words(user)
            forget(user, ids, erase=True)
        else:
            remove(memories)
        utterances = Utterance.objects.filter(user=user)
        places = list(utterances.values_list("message_id", "conversation_id"))
        utterances.update(**_EMPTIED, erasable=False)
        Summary.objects.filter(user=user).delete()
        Preferences.objects.update_or_create(user=user, defaults={"forgot_at": timezone.now()})
        messages, conversations = frozenset(place[0] for place in places), frozenset(place[1] for place in places)
        _notify(Forgotten(user.pk, frozenset(ids), messages, conversations, everything=True))
        return len(memories)


def erasable_messages(user: Any) -> int:
    """How many messages still show forgotten words in the user's own transcript."""
    return Utterance.objects.filter(user=user, erasable=True).count()


def erase_forgotten_words(user: Any) -> int:
    """Erase from the transcript whatever was forgotten earlier. Returns the number of messages changed."""
    with memory_lock(user.pk):
        rows = Utterance.objects.filter(user=user, erasable=True).values_list("message_id", "text")
        remaining = {message_id: text or GAP for message_id, text in rows}
        _erase(user.pk, remaining)
        return len(remaining)


def forget_facts(
    user_id: int,
    facts: Sequence[Fact],
    memory_ids: Sequence[int],
    *,
    erase: bool = False,
    up_to: Said | Utterance | None = None,
) -> Forgotten:
    """Call it under the lock."""
    cut = cut_facts(user_id, facts, leaving=memory_ids, up_to=(up_to.said_at, up_to.message_id) if up_to else None)
    echoes = Echoes(facts)
    if erase:
        _erase(user_id, cut.remaining)
    forgotten = Forgotten(
        user_id,
        frozenset(memory_ids),
        frozenset(cut.remaining),
        frozenset(cut.conversation_ids),
        repeated_in=lambda text: bool(echoes.spans(text, "user")),
    )
    _notify(forgotten)
    return forgotten


def remove(memories: Sequence[Memory], *, restore_history: bool = False) -> None:
    """Delete the rows, and leave the words that they came from alone. Call it under the lock."""
    ids = {memory.pk for memory in memories}
    by_id = {memory.pk: memory for memory in memories}
    for earlier in Memory.objects.filter(superseded_by__in=ids).exclude(pk__in=ids).light():
        last = by_id[earlier.superseded_by_id or 0]
        while last.superseded_by_id in by_id:
            last = by_id[last.superseded_by_id]
        earlier.superseded_by_id = last.superseded_by_id
        if restore_history and last.status != Memory.Status.SUPERSEDED:
            earlier.status, earlier.superseded_at = Memory.Status.ACTIVE, None
            announce("restored", [earlier])
        earlier.save(update_fields=["superseded_by", "status", "superseded_at"])
    announce("forgotten", memories)
    Memory.objects.filter(pk__in=ids).only("pk").delete()


def _history_of(memories: list[Memory]) -> list[Memory]:
    seen = {memory.pk for memory in memories}
    history: list[Memory] = []
    while memories := list(Memory.objects.filter(superseded_by__in=memories).exclude(pk__in=seen).light()):
        seen.update(memory.pk for memory in memories)
        history += memories
    return history


def _erase(user_id: int, remaining: dict[int, str]) -> None:
    if remaining:
        for eraser in _erasers:
            eraser(user_id, remaining)
        Utterance.objects.filter(user_id=user_id, message_id__in=remaining).update(erasable=False)


def _notify(forgotten: Forgotten) -> None:
    for handler in _handlers:
        handler(forgotten)
