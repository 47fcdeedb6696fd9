"""The figures on the admin's page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Aggregate, Count, FloatField, Max, Q, Sum
from django.db.models.functions import Greatest, TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from common import jobs
from common.charts import Chart
from companion.ledger.models import BackgroundCall, QueueDepth, Usage

DAYS = 30


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    name = "Median"
    output_field = FloatField()


def waiting_jobs() -> Counter[str]:
    waiting: Counter[str] = Counter()
    for kind in jobs.kinds():
        waiting[kind.queue] += kind._base_manager.filter(status=jobs.Job.Status.QUEUED).count()
    return waiting


def sample_queues() -> None:
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    depth = waiting_jobs().total()
    QueueDepth.objects.get_or_create(hour=hour, defaults={"deepest": depth})
    QueueDepth.objects.filter(hour=hour).update(deepest=Greatest("deepest", depth))
    QueueDepth.objects.filter(hour__lt=hour - timedelta(DAYS + 1)).delete()


@dataclass(frozen=True)
class Spending:
    purpose: str
    today: int
    in_period: int


def spending() -> list[Spending]:
    """Tokens, by what they were spent on."""
    rows = []
    for table in (Usage, BackgroundCall):
        for purpose, label in table.Purpose.choices:
            sums = table.objects.filter(purpose=purpose, at__gte=_start_of_day(DAYS - 1)).aggregate(
                today=Sum("tokens", filter=Q(at__gte=_start_of_day(0)), default=0), in_period=Sum("tokens", default=0)
            )
            rows.append(Spending(str(label), **sums))
    return rows


def _start_of_day(days_ago: int) -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days_ago)


def charts() -> list[Chart]:
    days = [timezone.localdate() - timedelta(back) for back in reversed(range(DAYS))]
    turns = Usage.objects.filter(at__gte=timezone.now() - timedelta(DAYS)).values(day=TruncDate("at"))
    figures: defaultdict[date, dict[str, float]] = defaultdict(dict)
    for row in turns.annotate(
        replies=Count("pk", filter=Q(purpose=Usage.Purpose.REPLY)),
        spent=Sum("tokens"),
        waited=Median("first_word_ms") / 1000.0,
        failures=Count("pk", filter=Q(failed=True)),
        refusals=Count("pk", filter=Q(refused=True)),
    ):
        figures[row["day"]] = {
            "replies": row["replies"],
            "spent": row["spent"],
            "waited": row["waited"],
            "failures": row["failures"],
            "refusals": row["refusals"],
        }
    calls = BackgroundCall.objects.filter(at__gte=_start_of_day(DAYS - 1)).values_list(TruncDate("at"))
    for day, tokens in calls.annotate(Sum("tokens")):
        figures[day]["spent"] = figures[day].get("spent", 0) + tokens
    for day, deepest in QueueDepth.objects.values_list(TruncDate("hour")).annotate(Max("deepest")):
        figures[day]["depth"] = deepest
    titles = {
        "replies": _("Replies"),
        "spent": _("Tokens"),
        "waited": _("Seconds to the first word (median)"),
        "failures": _("Failures"),
        "refusals": _("Questions left unanswered"),
        "depth": _("Most jobs waiting"),
    }

    def points(name: str) -> list[tuple[date, float]]:
        return [(day, figures[day].get(name) or 0) for day in days]

    return [Chart(title, points(name)) for name, title in titles.items()]
