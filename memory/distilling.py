"""Turns a conversation into memories, in the background."""

from typing import Any


def request_distillation(user: Any, conversation_id: int, *, whole: bool = False) -> None:
    return None


def is_distilled(conversation_id: int) -> bool:
    return True
