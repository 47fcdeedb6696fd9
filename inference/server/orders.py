"""What passes between the server and the chat engine's process."""

from dataclasses import dataclass
from typing import Literal

STEP_TOKENS = 256  # a newcomer, or a Stop, waits for one step at most

End = Literal["", "stop", "length", "too large", "bad schema", "crashed"]


@dataclass(frozen=True)
class Order:
    prompt: list[int]
    end_tokens: list[int]
    max_tokens: int
    temperature: float = 0.0
    top_p: float = 0.9
    schema: str = ""  # as JSON
    background: bool = False


@dataclass(frozen=True)
class Progress:
    tokens: list[int]
    end: End = ""
    reading_speed: float = 0  # prompt tokens a second, as lately measured
