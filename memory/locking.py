from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_NAMESPACE = 0x6D656D6F


@contextmanager
def memory_lock(user_id: int) -> Iterator[None]:
    """A transaction in which nobody else changes this user's memory. It may be nested. Call no model inside it."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_NAMESPACE, user_id % 2**31])
        yield
