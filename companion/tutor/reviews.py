"""Spaced repetition, by FSRS."""

import csv
import io
from datetime import timedelta
from functools import cache
from html import escape
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from fsrs import Card, Rating, Scheduler

from companion.accounts.models import User
from companion.tutor.models import Question, Review
from rag.access import readable_documents


@cache
def _scheduler() -> Scheduler:
    return Scheduler(learning_steps=(), relearning_steps=())  # in days, since a quiz is one sitting


def schedule(user: User, question: Question, rating: Rating) -> None:
    review, _ = Review.objects.get_or_create(user=user, question=question)
    state: Any = review.card
    card, _log = _scheduler().review_card(Card.from_dict(state) if state else Card(review.pk), rating, timezone.now())
    review.card = card.to_dict()
    review.due = timezone.now() if rating == Rating.Again else card.due  # what was missed stays in today's queue
    review.save()


def void(user: User, question: Question) -> None:
    Review.objects.update_or_create(user=user, question=question, defaults={"due": None})


def deck(user: User) -> QuerySet[Review]:
    return user.reviews.filter(due__isnull=False, question__topic__document__in=readable_documents(user))


def due_today(user: User) -> QuerySet[Review]:
    midnight = timezone.localtime(timezone=user.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return deck(user).filter(due__lt=midnight + timedelta(1)).order_by("due")


def for_anki(questions: QuerySet[Question]) -> str:
    """Anki's own text format. Each field starts with a tag, so a spreadsheet would not take one for a formula either."""
    written = io.StringIO()
    written.write("#separator:tab\n#html:true\n#notetype:Basic\n#deck:Companion\n#tags column:3\n")
    rows = csv.writer(written, delimiter="\t", lineterminator="\n")
    for one in questions.select_related("topic__document"):
        source = f"{one.topic.document.name}{f', {one.page}' if one.page else ''}"
        back = f"<b>{escape(one.key)}</b><br><br><i>{escape(one.quote)}</i><br>{escape(source)}"
        rows.writerow([f"<div>{escape(one.clue)}</div>", back, "companion::" + "_".join(one.topic.title.split())])
    return written.getvalue()
