"""Starting a quiz, and keeping it supplied with questions while it is being taken."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from common import jobs
from common.asking import Asker
from common.errors import Refused
from common.leases import Lease
from common.ordering import in_turn
from companion.accounts.models import User
from companion.tutor import reviews, work
from companion.tutor.attempts import posed
from companion.tutor.models import Attempt, Question, Quiz, Topic
from companion.tutor.progress import masteries
from companion.tutor.questions.supply import askable, write_question
from companion.tutor.topics import passages_of, readable_topics
from rag.models import Passage

LENGTH = 8
LONGEST = 50
MOST_CARDS = 30
UNTRIED = 0.6  # stands for the mastery of a topic with no results
TOPICS_IN_VIEW = 12
MOST_BEING_WRITTEN = 3  # of one user's quizzes


@transaction.atomic
def start_quiz(user: User, title: str, topics: Sequence[Topic], count: int = LENGTH, *, cards: bool = False) -> Quiz:
    """It takes the questions that are ready now, and a worker writes the rest."""
    if not topics:
        raise Refused(_("There is nothing to ask about that yet. Questions are written from a document's text."))
    quiz = Quiz.objects.create(user=user, title=title[:200], total=count, flashcards=cards)
    quiz.topics.set(topics)
    for question in _ready(quiz, rested=True)[:count]:
        _add(quiz, question)
    if quiz.done == count:
        quiz.status = Quiz.Status.READY
        quiz.save(update_fields=["status"])
        return quiz
    work.require_budget(user)
    for abandoned in user.quizzes.filter(status__in=jobs.UNFINISHED).order_by("-pk")[MOST_BEING_WRITTEN:]:
        work.stop(abandoned)
    jobs.enqueue(quiz)
    return quiz


@transaction.atomic
def quiz_of(user: User, title: str, questions: Iterable[Question], *, cards: bool = False) -> Quiz:
    """A quiz of just these questions."""
    quiz = Quiz.objects.create(user=user, title=title[:200], flashcards=cards, status=Quiz.Status.READY)
    for question in questions:
        _add(quiz, question)
    if not quiz.done:
        raise Refused(_("There are no cards to go through."))
    quiz.total = quiz.done
    quiz.save(update_fields=["total"])
    return quiz


def fill(quiz: Quiz, lease: Lease) -> None:
    while quiz.done < quiz.total:
        is_awaited = not quiz.posed.filter(result="").exists()
        with work.working_on(quiz, lease, background=not is_awaited, model_id=quiz.model_id) as asker:
            question = next_question(quiz, asker)
        if not question:
            break
        with transaction.atomic():
            lease.advance(error="")
            _add(quiz, question)
    if not quiz.done:
        raise jobs.JobFailed(_("No sound question could be written from that text. Try a longer topic."))
    with lease.finishing(total=quiz.done):
        pass


def extend(quiz: Quiz, asker: Asker) -> Attempt | None:
    """One more question, for somebody who is waiting for it. Raises ModelError."""
    question = next_question(quiz, asker)
    return _add(quiz, question) if question else None


def next_question(quiz: Quiz, asker: Asker) -> Question | None:
    """One that is ready, or else a new one, or else one that the learner knows already. Raises ModelError."""
    if ready := _ready(quiz, rested=True):
        return ready[0]
    while written := write_question(_sources(quiz), quiz.done, asker):
        if not quiz.posed.filter(question__text=written.text).exists():  # two documents may say the same
            return written
    return next(iter(_ready(quiz, rested=False)), None)


def attempts_of(user: User) -> QuerySet[Attempt]:
    """Those whose question still exists, and may still be read."""
    readable = Q(topic__in=readable_topics(user).order_by()) | Q(question__owner=user)
    attempts = user.attempts.filter(readable, question__isnull=False)
    return attempts.select_related("question__topic__document", "quiz").order_by("pk")


def _ready(quiz: Quiz, *, rested: bool) -> list[Question]:
    """Those missed before come first, and then the topics take turns, weakest first.

    With `rested`, those are left out that were answered and are not yet due again.
    """
    user = quiz.user
    subject = Q(passage__in=quiz.passage_ids) if quiz.passage_ids else Q(topic__in=quiz.topics.all())
    asked = quiz.posed.exclude(question=None).values("question__text")
    candidates = askable(user).filter(subject).exclude(text__in=asked)
    due = set(reviews.due_today(user).values_list("question", flat=True))
    if rested:
        candidates = candidates.exclude(pk__in=user.reviews.exclude(question__in=due).values("question"))
    by_topic = defaultdict(list)
    for question in candidates.order_by("?")[:500]:
        by_topic[question.topic_id].append(question)
    mastery = _mastery(user)
    weakest_first = sorted(by_topic, key=lambda pk: mastery.get(pk or 0, UNTRIED) + 0.15 * random.random())
    return sorted(in_turn(by_topic[pk] for pk in weakest_first), key=lambda question: question.pk not in due)


def _sources(quiz: Quiz) -> list[list[Passage]]:
    """The passages of the topics that the quiz has asked least about, weakest first."""
    topics = readable_topics(quiz.user).filter(pk__in=quiz.topics.all())
    if quiz.passage_ids:
        readable = Passage.objects.filter(document__in=topics.values("document")).select_related("document")
        found = readable.in_bulk(quiz.passage_ids)
        return [[found[pk] for pk in quiz.passage_ids if pk in found]]
    asked = Counter(quiz.posed.values_list("topic", flat=True))
    mastery = _mastery(quiz.user)
    ordered = sorted(topics, key=lambda topic: (asked[topic.pk], mastery.get(topic.pk, UNTRIED), random.random()))
    return [list(passages_of(topic)) for topic in ordered[:TOPICS_IN_VIEW]]


def _mastery(user: User) -> dict[int, float]:
    return {one.topic.pk: one.on() for one in masteries(user)}


@transaction.atomic
def _add(quiz: Quiz, question: Question) -> Attempt:
    attempt = posed(quiz.user, question, quiz)
    attempt.save()
    quiz.done += 1
    quiz.save(update_fields=["done"])
    return attempt
