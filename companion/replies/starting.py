"""Replies start a few at a time, in the order in which they came.

Getting a reply ready keeps the processor busy. If a hundred did it side by side, each would be as late as the last.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from common.database import release_connection

AT_ONCE = 4
PATIENCE_SECONDS = 0.2  # then the first in line starts anyway, since those before it are waiting for something slow

_first_in_line = threading.Lock()
_places = threading.Semaphore(AT_ONCE)


@contextmanager
def place_to_start() -> Iterator[Callable[[], None]]:
    """Gives a function that frees the place early, for when the reply has only the model to wait for."""
    release_connection()
    with _first_in_line:
        has_place = _places.acquire(timeout=PATIENCE_SECONDS)

    def free_place() -> None:
        nonlocal has_place
        if has_place:
            has_place = False
            _places.release()

    try:
        yield free_place
    finally:
        free_place()
