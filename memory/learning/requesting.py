"""Asking for a conversation to be learned from."""

from collections.abc import Collection

from django.db import connection

from common.jobs import POSTPONED_FOR, UNFINISHED, enqueue
from common.users import User
from memory.models import Distillation

# In SQL, because the ORM's upsert can only overwrite a row, and here the new values depend on the old ones.
# An update followed by an insert would race with another request, or with the worker.
# A run under way keeps its claim: it looks for new messages before it ends.
_REQUEST = """
    INSERT INTO memory_distillation AS job (user_id, conversation_id, whole, status, error, attempts, heartbeat_at)
    VALUES (%s, %s, %s, 'queued', '', 0, statement_timestamp() + make_interval(secs => %s))
    ON CONFLICT (conversation_id) DO UPDATE SET
        whole = job.whole OR excluded.whole, error = '', attempts = (job.status = 'processing')::int,
        status = CASE job.status WHEN 'processing' THEN 'processing' ELSE 'queued' END,
        heartbeat_at = CASE job.status WHEN 'processing' THEN job.heartbeat_at ELSE excluded.heartbeat_at END
    RETURNING id
"""


def request_distillation(user: User, conversation_id: int, *, whole: bool = False, at_once: bool = True) -> None:
    """`whole` takes in imported messages too. Unless `at_once`, it waits some seconds for the next sweep."""
    delay = 0 if at_once else POSTPONED_FOR.total_seconds()
    with connection.cursor() as cursor:
        cursor.execute(_REQUEST, [user.pk, conversation_id, whole, delay])
        (job_id,) = cursor.fetchone()
    if at_once:
        enqueue(Distillation(pk=job_id))


def stop_distillation(user: User, conversation_ids: Collection[int]) -> None:
    """What has been learned stays, and a later request carries on from there."""
    Distillation.objects.filter(user=user, conversation_id__in=conversation_ids, status__in=UNFINISHED).delete()


def is_distilled(conversation_id: int) -> bool:
    return not Distillation.objects.filter(conversation_id=conversation_id, status__in=UNFINISHED).exists()
