"""Replies start a few at a time, in the order in which they came.

Getting a reply ready keeps the processor busy. If a hundred did it side by side, each would be as late as the last.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from common.crowds import Crowd
from common.database import release_connection

AT_ONCE = 4
PATIENCE_SECONDS = 0.1  # then the first in line starts anyway, since those before it are waiting for something slow
LONG_LINE = 8  # users

_line = Crowd()
_first_in_line = threading.Lock()
_places = threading.Semaphore(AT_ONCE)


class Place:
    def __init__(self, *, is_held: bool, many_are_waiting: bool) -> None:
        self._is_held = is_held
        self.many_are_waiting = many_are_waiting

    def free(self) -> None:
        """For when the reply has only the model, or the reading of a file, to wait for."""
        if self._is_held:
            self._is_held = False
            _places.release()


@contextmanager
def place_to_start(user_id: int) -> Iterator[Place]:
    release_connection()
    with _line.joined_by(user_id), _first_in_line:
        is_held = _places.acquire(timeout=PATIENCE_SECONDS)
        place = Place(is_held=is_held, many_are_waiting=_line.size > LONG_LINE)
    try:
        yield place
    finally:
        place.free()
