from celery import shared_task

from companion.ledger import erasing, usage


@shared_task
def erase_old_content() -> None:
    erasing.erase_old_content()


@shared_task
def sample_queues() -> None:
    usage.sample_queues()
