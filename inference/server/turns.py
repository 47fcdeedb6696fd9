"""Shares the processor: a waiting person goes first, and background work still moves."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

REST = 6.0  # while a person waits, background work rests this many times as long as it ran


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lines: dict[bool, deque[object]] = {False: deque(), True: deque()}
        self._busy = False
        self._people = 0
        self._rested_at = 0.0

    @contextmanager
    def request(self, background: bool) -> Iterator[None]:
        """Held for the whole of any request, to a chat model or an encoder."""
        with self._changed:
            self._people += not background
        try:
            yield
        finally:
            with self._changed:
                self._people -= not background
                self._changed.notify_all()

    @contextmanager
    def batch(self, background: bool) -> Iterator[None]:
        """Held for one batch of an encoder, by one thread at a time."""
        line, ticket = self._lines[background], object()
        with self._changed:
            line.append(ticket)
            while True:
                rest = self._rested_at - time.monotonic() if background and self._people else 0
                outranked = background and self._lines[False] and not self._overdue()
                if rest <= 0 and not (self._busy or outranked) and line[0] is ticket:
                    break
                self._changed.wait(rest if rest > 0 else None)
            line.popleft()
            self._busy = True
        began = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._busy = False
                if background:
                    self._rested_at = time.monotonic() + REST * (time.monotonic() - began)
                self._changed.notify_all()

    def _overdue(self) -> bool:
        return time.monotonic() > self._rested_at + 2
