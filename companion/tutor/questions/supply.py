"""Chooses what to write a question on next, and stores it for all who may read the document."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from common.asking import Asker
from common.leases import LeaseLost
from common.ordering import each_in_turn
from companion.accounts.models import User
from companion.tutor.models import Drafted, Question
from companion.tutor.questions.ideas import Idea, ideas_in
from companion.tutor.questions.vetting import Unsound, vetted
from companion.tutor.questions.writing import TASKS, draft
from companion.tutor.topics import topic_of
from inference.errors import ModelError
from rag.access import readable_documents
from rag.models import Document, Passage

logger = logging.getLogger(__name__)

SORTS = list(TASKS)
PASSAGES_IN_VIEW = 4
FOR_VARIETY, FOR_COVERAGE = 0.15, 0.05  # beside a classifier's score
MOST_FAILURES = 10  # in a row, after which the passages are taken to have no more to give


def askable(user: User) -> QuerySet[Question]:
    """The written questions that the user may read, and has not disputed."""
    disputed = user.reviews.filter(due=None).values("question")
    readable = Question.objects.filter(topic__document__in=readable_documents(user), sort__in=SORTS)
    return readable.exclude(pk__in=disputed).select_related("topic__document")


def write_question(groups: Sequence[Sequence[Passage]], number: int, asker: Asker) -> Question | None:
    """A new question from the first group of passages that has an untried sentence. `number` varies its sort.

    None if they have nothing more to give. Raises ModelError, and LeaseLost if the asker is cancelled.
    """
    unreadable = 0
    wanted = SORTS[number % len(SORTS)]
    for idea in islice(each_in_turn(_untried(passages, wanted) for passages in groups), MOST_FAILURES):
        drafted = draft(idea, asker)
        _stop_if_cancelled(asker)
        if drafted is None:
            unreadable += 1
            if unreadable > 1:
                raise ModelError("The chat model did not write a question that could be read.", permanent=True)
            continue
        others = Question.objects.filter(topic__document=idea.passage.document_id, sort__in=SORTS)
        try:
            question = vetted(drafted, idea, list(others), asker)
        except Unsound as fault:
            logger.info("A drafted question was dropped. %s", fault)
            question = None
        _stop_if_cancelled(asker)
        if _save(idea, question) and question:
            return question
    return None


def _untried(passages: Sequence[Passage], wanted: str) -> Iterator[Idea]:
    """The most promising first, a few passages at a time. Those that have been asked about least go first."""
    drafts = list(Drafted.objects.filter(passage__in=passages).values_list("passage", "start"))
    tried, tries = set(drafts), Counter(passage_id for passage_id, _start in drafts)

    def worth(idea: Idea) -> float:
        # Definitions are the easiest to spot, and would otherwise crowd out the questions that take reasoning.
        variety = FOR_VARIETY if idea.sort == wanted else -FOR_VARIETY if idea.sort == Question.Sort.CHOICE else 0
        return idea.promise + variety - FOR_COVERAGE * tries[idea.passage.pk]

    in_order = sorted(passages, key=lambda passage: tries[passage.pk])
    for first in range(0, len(in_order), PASSAGES_IN_VIEW):
        ideas = [idea for passage in in_order[first : first + PASSAGES_IN_VIEW] for idea in ideas_in(passage)]
        fresh = [idea for idea in ideas if (idea.passage.pk, idea.sentence.start) not in tried]
        yield from sorted(fresh, key=worth, reverse=True)


def _stop_if_cancelled(asker: Asker) -> None:
    """A call that was cut short says nothing about the sentence."""
    if asker.cancellation.cancelled:
        raise LeaseLost


@transaction.atomic
def _save(idea: Idea, question: Question | None) -> bool:
    """False if the document has changed meanwhile, or another worker was quicker."""
    passage = idea.passage
    Document.objects.filter(pk=passage.document_id).select_for_update(no_key=True).exists()
    if not Passage.objects.filter(pk=passage.pk).exists():
        return False
    _drafted, is_new = Drafted.objects.get_or_create(passage=passage, start=idea.sentence.start)
    if is_new and question:
        question.topic = topic_of(passage)
        question.save()
    return is_new
