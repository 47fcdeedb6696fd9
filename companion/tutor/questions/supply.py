"""Chooses what to write a question on next, and stores it for all who may read the document."""

import logging
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from common.asking import Asker
from common.leases import LeaseLost
from common.ordering import each_in_turn
from companion.accounts.models import User
from companion.tutor.models import Drafted, Question
from companion.tutor.questions.paragraphs import Paragraph, paragraphs_of
from companion.tutor.questions.vetting import Unsound, vetted
from companion.tutor.questions.writing import TASKS, draft
from companion.tutor.topics import topic_of
from inference.errors import ModelError
from rag.access import readable_documents
from rag.models import Document, Passage

logger = logging.getLogger(__name__)

SORTS = list(TASKS)
MOST_FAILURES = 10  # in a row, after which the passages are taken to have no more to give


def askable(user: User) -> QuerySet[Question]:
    """The written questions that the user may read, and has not disputed."""
    disputed = user.reviews.filter(due=None).values("question")
    readable = Question.objects.filter(topic__document__in=readable_documents(user), sort__in=SORTS)
    return readable.exclude(pk__in=disputed).select_related("topic__document")


def write_question(groups: Sequence[Sequence[Passage]], number: int, asker: Asker) -> Question | None:
    """A new question from the first group of passages that has a fresh paragraph. `number` varies its sort.

    None if they have nothing more to give. Raises ModelError, and LeaseLost if the asker is cancelled.
    """
    unreadable = 0
    for failures, (paragraph, sort) in enumerate(_untried(groups, number)):
        if failures == MOST_FAILURES:
            break
        drafted = draft(paragraph, sort, asker)
        _stop_if_cancelled(asker)
        if drafted is None:
            unreadable += 1
            if unreadable > 1:
                raise ModelError("The chat model did not write a question that could be read.", permanent=True)
            continue
        question = None
        if drafted.text:
            others = Question.objects.filter(topic__document=paragraph.passage.document_id, sort__in=SORTS)
            try:
                question = vetted(drafted, paragraph, list(others), asker)
            except Unsound as fault:
                logger.info("A drafted question was dropped. %s", fault)
            _stop_if_cancelled(asker)
        if _save(paragraph, sort if drafted.text else "", question) and question:
            return question
    return None


def _untried(groups: Sequence[Sequence[Passage]], number: int) -> Iterator[tuple[Paragraph, Question.Sort]]:
    """Every paragraph gets one question before any gets two."""
    sorts = SORTS[number % len(SORTS) :] + SORTS[: number % len(SORTS)]
    for tries in range(len(SORTS)):
        for paragraph in each_in_turn(paragraphs_of(passages) for passages in groups):
            drafts = Drafted.objects.filter(passage=paragraph.passage, start=paragraph.start)
            tried = set(drafts.values_list("sort", flat=True))
            if len(tried) == tries and "" not in tried:
                sort = next(sort for sort in sorts if sort not in tried)
                yield paragraph, sort
                sorts.sort(key=lambda one: one == sort)  # after a failure, another sort may suit these passages better


def _stop_if_cancelled(asker: Asker) -> None:
    """A call that was cut short says nothing about the paragraph."""
    if asker.cancellation.cancelled:
        raise LeaseLost


@transaction.atomic
def _save(paragraph: Paragraph, sort: str, question: Question | None) -> bool:
    """False if the document has changed meanwhile, or another worker was quicker."""
    passage = paragraph.passage
    Document.objects.filter(pk=passage.document_id).select_for_update(no_key=True).exists()
    if not Passage.objects.filter(pk=passage.pk).exists():
        return False
    _drafted, is_new = Drafted.objects.get_or_create(passage=passage, start=paragraph.start, sort=sort)
    if is_new and question:
        question.topic = topic_of(passage)
        question.save()
    return is_new
