from celery import shared_task

from common import jobs
from companion.conclusions import keeping, reviewing
from companion.conclusions.models import Conclusion


@shared_task
def conclude(conclusion_id: int) -> None:
    jobs.run(Conclusion, conclusion_id, keeping.conclude)


@shared_task
def review_conclusions() -> None:
    reviewing.review_waiting()
