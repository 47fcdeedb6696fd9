from celery import shared_task

from common import jobs
from companion.moving.importing import take_in
from companion.moving.models import Import


@shared_task
def run_import(import_id: int) -> None:
    jobs.run(Import, import_id, take_in)
