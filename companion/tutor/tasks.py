from celery import shared_task

from common import jobs
from companion.tutor import guides, quizzes, topics
from companion.tutor.models import Guide, Preparation, Quiz
from companion.tutor.questions import preparing
from rag.models import Document


@shared_task
def prepare_questions() -> None:
    topics.refresh(Document.objects.all(), topics.SECONDS_AT_A_TIME)


@shared_task
def fill_quiz(quiz_id: int) -> None:
    jobs.run(Quiz, quiz_id, quizzes.fill)


@shared_task
def prepare_topics(preparation_id: int) -> None:
    jobs.run(Preparation, preparation_id, preparing.prepare)


@shared_task
def write_guide(guide_id: int) -> None:
    jobs.run(Guide, guide_id, guides.write)
