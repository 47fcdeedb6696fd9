from contextlib import suppress

from celery import shared_task

from common import jobs
from inference.errors import ModelError
from memory import distilling, indexing
from memory.models import Distillation, Indexing


@shared_task
def distill(job_id: int) -> None:
    jobs.run(Distillation, job_id, distilling.distill)


@shared_task
def index(job_id: int) -> None:
    jobs.run(Indexing, job_id, indexing.index_job)


@shared_task
def find_stale_vectors() -> None:
    with suppress(ModelError):
        indexing.find_stale_vectors()
