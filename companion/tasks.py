from celery import shared_task

from common import jobs


@shared_task
def sweep_jobs() -> None:
    jobs.sweep()
