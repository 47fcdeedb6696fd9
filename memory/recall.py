"""What a reply is given of the user's memory."""

from dataclasses import dataclass, field
from typing import Any

from memory.models import Memory


@dataclass(frozen=True)
class Recalled:
    memories: list[Memory] = field(default_factory=list)
    notes: str = ""
    never_told: str = ""
    about_user: bool = False


def recall(user: Any, text: str, *, conversation_id: int | None, remote: bool, budget_tokens: int) -> Recalled:
    return Recalled()
