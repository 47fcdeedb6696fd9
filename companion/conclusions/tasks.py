from contextlib import suppress

from celery import shared_task

from common import jobs
from companion.conclusions import indexing, keeping, reviewing
from companion.conclusions.models import Conclusion
from inference.errors import ModelError


@shared_task
def conclude(conclusion_id: int) -> None:
    jobs.run(Conclusion, conclusion_id, keeping.conclude)


@shared_task
def review_conclusions() -> None:
    reviewing.review_waiting()


@shared_task
def embed_stale() -> None:
    with suppress(ModelError):
        indexing.embed_stale()
