"""Mastery of each topic: recent results count most, and a few lucky ones prove little."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.db.models import Q
from django.utils import timezone

from common.charts import Chart
from companion.accounts.models import User
from companion.tutor.models import Attempt, Topic
from rag.access import readable_documents

FADING = 0.8  # what is left of a result's weight after each later one
DOUBT = 0.6  # the weight of an imagined first result of one half
WEAK, STRONG = 0.55, 0.8
DAYS = 30


@dataclass
class Mastery:
    topic: Topic
    results: list[tuple[date, bool]] = field(default_factory=list)

    def on(self, day: date = date.max) -> float:
        marks = [right for when, right in self.results if when <= day][::-1]
        weights = [FADING**age for age in range(len(marks))]
        return (
            (sum(w for w, right in zip(weights, marks, strict=True) if right) + DOUBT / 2) / (sum(weights) + DOUBT)
            if marks
            else 0
        )

    @property
    def percent(self) -> int:
        return round(100 * self.on())

    @property
    def chart(self) -> Chart:
        days = [timezone.localdate() - timedelta(back) for back in reversed(range(DAYS))]
        return Chart(self.topic.title, [(day, round(100 * self.on(day))) for day in days], full=100)


def masteries(user: User, which: Q | None = None) -> list[Mastery]:
    """Weakest first."""
    marked = user.attempts.filter(which or Q(), result__in=[Attempt.Result.RIGHT, Attempt.Result.WRONG])
    results = defaultdict(list)
    for topic_id, at, result in marked.order_by("answered_at").values_list("topic", "answered_at", "result"):
        results[topic_id].append((timezone.localdate(at, user.zone), result == Attempt.Result.RIGHT))
    topics = Topic.objects.filter(pk__in=results, document__in=readable_documents(user)).select_related("document")
    return sorted((Mastery(topic, results[topic.pk]) for topic in topics), key=Mastery.on)


def next_topic(user: User, known: list[Mastery]) -> Topic | None:
    """The weakest, if it is weak, and otherwise the first that has not been tried."""
    if known and known[0].on() < WEAK:
        return known[0].topic
    untried = Topic.objects.filter(document__in=readable_documents(user), questions__isnull=False).exclude(
        pk__in=[one.topic.pk for one in known]
    )
    begun = untried.filter(document__collection__in={one.topic.document.collection_id for one in known})
    return begun.order_by("document", "position").first() or untried.order_by("document", "position").first()
