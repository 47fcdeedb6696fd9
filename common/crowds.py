"""How busy this process is, so that work which can wait, or be done more cheaply, gives way to a crowd."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

CROWD = 16
LINGERS_SECONDS = 3

_crowded_until = 0.0


def note_replies_under_way(count: int) -> None:
    global _crowded_until
    if count > CROWD:
        _crowded_until = time.monotonic() + LINGERS_SECONDS


def is_crowded() -> bool:
    return time.monotonic() < _crowded_until


class Crowd:
    """The users who are waiting for the same thing."""

    def __init__(self) -> None:
        self._user_ids: list[int] = []
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        """One user's many requests make no crowd."""
        with self._lock:
            return len(set(self._user_ids))

    @contextmanager
    def joined_by(self, user_id: int) -> Iterator[None]:
        with self._lock:
            self._user_ids.append(user_id)
        try:
            yield
        finally:
            with self._lock:
                self._user_ids.remove(user_id)
