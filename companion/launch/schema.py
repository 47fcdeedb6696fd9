"""Brings the database's tables up to date."""

from django.core.management import call_command
from django.db import ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor
from psycopg.errors import InsufficientPrivilege

from companion.local.errors import SetupError

MIGRATION_LOCK = 0x636F6D70


def migrate_if_needed() -> None:
    """Safe when several processes start at once."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except ProgrammingError as error:
        if not isinstance(error.__cause__, InsufficientPrivilege):
            raise
        reason = str(error).partition("\n")[0]
        raise SetupError(
            f"The account in DATABASE_URL may not set up the database ({reason}): "
            "make it the database's owner, and have a superuser run CREATE EXTENSION vector there."
        ) from None
    finally:
        disconnect()  # which releases the lock


def disconnect() -> None:
    """Close every connection, and end the pool's threads. Neither would survive a fork."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
