"""Putting questions to a learner, and taking their answers. The key stays here until a question is answered."""

import random
from collections.abc import Sequence
from itertools import cycle

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Abs
from django.utils import timezone
from django.utils.translation import gettext as _
from fsrs import Rating

from common.errors import Refused
from companion.accounts.models import User
from companion.tutor import marking, reviews
from companion.tutor.models import Attempt, Question, Quiz
from companion.tutor.options import options_for
from companion.tutor.progress import masteries
from rag.access import readable_documents

LENGTH = 8
MOST_DUE = 30
Kind, Result = Attempt.Kind, Attempt.Result


def askable(user: User) -> QuerySet[Question]:
    disputed = user.reviews.filter(due=None).values("question")
    readable = Question.objects.filter(topic__document__in=readable_documents(user))
    return readable.exclude(pk__in=disputed).exclude(sort=Question.Sort.HINT).select_related("topic__document")


def pick(user: User, which: Q, count: int = LENGTH) -> list[Question]:
    """What is due or new comes first, and within that, the weakest topics."""
    mastery = {one.topic.pk: one.on() for one in masteries(user)}
    resting = set(reviews.deck(user).exclude(pk__in=reviews.due_today(user)).values_list("question", flat=True))
    candidates = askable(user).filter(which).order_by("?")[:500]
    return sorted(
        candidates, key=lambda one: mastery.get(one.topic_id, 0.6) + 0.5 * (one.pk in resting) + 0.15 * random.random()
    )[:count]


@transaction.atomic
def start_quiz(user: User, title: str, questions: Sequence[Question], *, cards: bool = False) -> Quiz:
    if not questions:
        raise Refused(
            _(
                "There is nothing to ask about that. Questions are made from sentences that define a term, or give a date or a number."
            )
        )
    quiz = Quiz.objects.create(user=user, title=title[:200])
    kinds = cycle([Kind.CARD] if cards else [Kind.CHOICE, Kind.GAP, Kind.CHOICE, Kind.SHORT])
    Attempt.objects.bulk_create(
        posed(one, kind, user=user, quiz=quiz) for one, kind in zip(questions, kinds, strict=False)
    )
    return quiz


def posed(question: Question, kind: str, chance: random.Random | None = None, **fields: object) -> Attempt:
    """Unsaved. A question that does not suit the kind is asked as a gap."""
    options = options_for(question, neighbours(question), chance or random.Random()) if kind == Kind.CHOICE else []
    suits = bool(options) if kind == Kind.CHOICE else kind != Kind.SHORT or bool(question.definition)
    return Attempt(question=question, topic=question.topic, kind=kind if suits else Kind.GAP, options=options, **fields)


def neighbours(question: Question) -> list[Question]:
    """The other questions of its document, then of its collection."""
    document = question.topic.document
    near = Q(topic__document=document) | Q(topic__document__collection=document.collection_id or 0)
    order = Abs(F("topic__document") - document.pk)  # chapters are added in order
    return list(
        Question.objects.filter(near)
        .exclude(pk=question.pk)
        .exclude(sort=Question.Sort.HINT)
        .order_by(order, "pk")[:400]
    )


def is_right(attempt: Attempt, response: str) -> bool:
    assert attempt.question
    if attempt.kind == Kind.CHOICE:
        return response == attempt.question.key
    mark = marking.explains_the_key if attempt.kind == Kind.SHORT else marking.names_the_key
    return mark(response, attempt.question, neighbours(attempt.question))


@transaction.atomic
def settle(attempt: Attempt, result: str, response: str = "", rating: Rating | None = None) -> None:
    """The first answer counts. A dispute may follow it, and takes the question out of this learner's way for good."""
    open_to = (
        Attempt.objects.filter(pk=attempt.pk)
        if result == Result.DISPUTED
        else Attempt.objects.filter(pk=attempt.pk, result="")
    )
    if (
        open_to.update(result=result, response=response or attempt.response, answered_at=timezone.now())
        and attempt.question
    ):
        if result == Result.DISPUTED:
            reviews.void(attempt.user, attempt.question)
        elif result != Result.SKIPPED:
            earned = Rating.Again if result == Result.WRONG else Rating.Hard if attempt.hinted else Rating.Good
            reviews.schedule(attempt.user, attempt.question, rating or earned)
    attempt.refresh_from_db()


@transaction.atomic
def overrule(attempt: Attempt, result: str) -> None:
    """Marking compares words, so the learner, who has now seen the quote, has the last say on a typed answer."""
    marked = Attempt.objects.filter(
        pk=attempt.pk, kind__in=[Kind.GAP, Kind.SHORT], result__in=[Result.RIGHT, Result.WRONG]
    )
    if marked.exclude(result=result).update(result=""):
        settle(attempt, result)


def hint_for(attempt: Attempt) -> str:
    assert attempt.question
    if attempt.kind == Kind.SHORT:
        opening = attempt.question.definition.split()
        return _("The text begins: “%(words)s…”") % {"words": " ".join(opening[: max(len(opening) // 3, 2)])}
    if attempt.kind == Kind.CHOICE:
        return _("It is not “%(option)s”.") % {
            "option": next(one for one in attempt.options if one != attempt.question.key)
        }
    return _("It looks like this: %(shape)s") % {
        "shape": " ".join(word[0] + "·" * (len(word) - 1) for word in attempt.question.key.split())
    }
