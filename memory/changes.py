"""Tells open pages, and whatever derives from memories, that some changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from common.live import publish
from memory.models import Memory

Action = Literal[
    "added", "strengthened", "superseded", "restored", "edited", "updated", "approved", "withheld", "forgotten"
]


@dataclass(frozen=True)
class Change:
    user_id: int
    action: Action
    memory_ids: tuple[int, ...]


_handlers: list[Callable[[Change], None]] = []


def on_change(handler: Callable[[Change], None]) -> Callable[[Change], None]:
    """The handler runs inside the transaction that makes the change."""
    _handlers.append(handler)
    return handler


def memories_group(user_id: int) -> str:
    return f"memories.{user_id}"


def announce(action: Action, memories: Sequence[Memory]) -> None:
    if not memories:
        return
    change = Change(memories[0].user_id, action, tuple(memory.pk for memory in memories))
    for handler in _handlers:
        handler(change)
    publish(memories_group(change.user_id))
    for conversation_id in {memory.conversation_id for memory in memories} - {None}:
        publish(f"conversation.{conversation_id}")
