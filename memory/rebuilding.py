"""Asks workers to make again what was derived from words that changed."""

from collections.abc import Collection

from django.db import transaction

from common.jobs import Job, enqueue, requeue
from memory.models import Indexing, Summary

# Jobs are touched after the commit: a worker locks its job first and the user's memory second.


def request_indexing(user_id: int) -> None:
    def request() -> None:
        job, is_new = Indexing.objects.get_or_create(user_id=user_id)
        if is_new:
            enqueue(job)
        elif job.status != Job.Status.QUEUED:
            requeue(job)

    transaction.on_commit(request, robust=True)


def discard_summaries(user_id: int, conversation_ids: Collection[int]) -> None:
    """They are written again when the model is next idle."""
    Summary.objects.filter(user_id=user_id, conversation_id__in=conversation_ids).delete()
