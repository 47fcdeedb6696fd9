"""The things that a user can tell memory to do in chat."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Obeyed:
    reply: str
    memories: list[Any]


def obey(user: Any, conversation_id: int, said: Any, *, temporary: bool, remote: bool) -> Obeyed | None:
    return None
