from celery import shared_task

from companion.tutor.preparing import prepare
from rag.models import Document


@shared_task
def prepare_questions() -> None:
    prepare(Document.objects.all())
