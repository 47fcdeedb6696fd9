"""Says whom the calls to the built-in models are for, so that their server can let users take turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_caller: ContextVar[str | int | None] = ContextVar("caller", default=None)


@contextmanager
def on_behalf_of(caller: str | int | None) -> Iterator[None]:
    """The caller is whatever tells users apart. It goes to this installation's own server, and to no provider."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def set_caller(caller: str | int | None) -> None:
    """For code that learns who calls in the middle of a request. It lasts as long as the request's task."""
    _caller.set(caller)


def current_caller() -> str:
    return str(_caller.get() or "")
