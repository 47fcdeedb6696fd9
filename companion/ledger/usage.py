"""The daily budget, and the figures on the admin's page."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.db.models import Aggregate, Count, FloatField, Max, Q, Sum
from django.db.models.functions import Greatest, TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from common import jobs
from common.charts import Chart
from common.database import one_row
from companion.accounts.models import SiteSettings, User
from companion.ledger.models import QueueDepth, Usage

DAYS = 30


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    name = "Median"
    output_field = FloatField()


def over_budget(user: User) -> str:
    """A sentence if the user has spent today's tokens, or ""."""
    midnight = timezone.localtime(timezone=user.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    (spent,) = one_row("SELECT sum(tokens) FROM ledger_usage WHERE user_id = %s AND at >= %s", user.pk, midnight)
    if spent and 0 < (allowed := SiteSettings.load().daily_tokens) <= spent:
        return _("You have used today’s %(tokens)s tokens. They renew at midnight.") % {"tokens": f"{allowed:,}"}
    return ""


def waiting_jobs() -> Counter[str]:
    waiting: Counter[str] = Counter()
    for kind in jobs.kinds():
        waiting[kind.queue] += kind._base_manager.filter(status=jobs.Job.Status.QUEUED).count()
    return waiting


def sample_queues() -> None:
    hour, depth = timezone.now().replace(minute=0, second=0, microsecond=0), waiting_jobs().total()
    QueueDepth.objects.get_or_create(hour=hour, defaults={"deepest": depth})
    QueueDepth.objects.filter(hour=hour).update(deepest=Greatest("deepest", depth))
    QueueDepth.objects.filter(hour__lt=hour - timedelta(DAYS + 1)).delete()


def charts() -> list[Chart]:
    days = [timezone.localdate() - timedelta(back) for back in reversed(range(DAYS))]
    turns = Usage.objects.filter(at__gte=timezone.now() - timedelta(DAYS)).values(day=TruncDate("at"))
    rows: dict[Any, Any] = {
        row["day"]: row
        for row in turns.annotate(
            replies=Count("pk"),
            spent=Sum("tokens"),
            waited=Median("first_word_ms") / 1000.0,
            failures=Count("pk", filter=Q(failed=True)),
            refusals=Count("pk", filter=Q(refused=True)),
        )
    }
    for row in QueueDepth.objects.values(day=TruncDate("hour")).annotate(depth=Max("deepest")):
        rows[row["day"]] = rows.get(row["day"], {}) | row
    titles = {
        "replies": _("Replies"),
        "spent": _("Tokens"),
        "waited": _("Seconds to the first word (median)"),
        "failures": _("Failures"),
        "refusals": _("Questions left unanswered"),
        "depth": _("Most jobs waiting"),
    }
    return [Chart(title, [(day, rows.get(day, {}).get(name) or 0) for day in days]) for name, title in titles.items()]
