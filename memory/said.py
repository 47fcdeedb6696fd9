from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Said:
    """A message, as chat hands it to memory."""

    message_id: int
    role: str
    text: str
    said_at: datetime
    external_id: str = ""
