"""Background work as rows. The row is the truth; the Celery task is only a wake-up, which may be lost or repeated."""

import errno
import logging
import random
import uuid
from collections.abc import Callable
from datetime import timedelta
from enum import IntEnum
from functools import cache
from typing import ClassVar, TypeVar

from celery import current_app
from django.apps import apps
from django.db import models, transaction
from django.db.models import Count, Expression, F, Q, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Least, Now
from kombu.exceptions import OperationalError
from redis import RedisError

from common.database import is_outage, release_connection
from common.leases import Lease, LeaseLost, heartbeat
from common.presence import queue_is_empty

logger = logging.getLogger(__name__)

QUIET_AFTER = timedelta(seconds=20)
POSTPONED_FOR = timedelta(seconds=8)
MOST_INTERRUPTED_ATTEMPTS = 12  # a worker's death is seldom the job's fault, but one that kills it must end
LONGEST_BACKOFF = timedelta(seconds=40)
MOST_WAKE_UPS = 128  # for a kind of job, in one sweep: as many as a worker has threads
WAKE_UPS_FOR_A_USER = 4  # more would find their share full, and a job that ends wakes a worker for the next
UNFINISHED = ("queued", "processing")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_FULL = "The server's disk is full. This goes on once there is room."
GAVE_UP = "This stopped unexpectedly several times. Try again, and if it keeps failing, look at the logs."


class Priority(IntEnum):
    AWAITED = 0  # goes before its user's other jobs, and may exceed their share of a worker by one
    USUAL = 1
    SPARE = 2  # goes after everybody's other jobs


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        PROCESSING = "processing"
        READY = "ready"
        FAILED = "failed"

    task: ClassVar[str]  # the name of a Celery task that takes the row's id and calls run()
    queue: ClassVar[str]
    done_for: ClassVar[F | Expression] = F("user")  # the user whose turn it takes
    priority: ClassVar[F | Expression] = Value(Priority.USUAL.value)
    loads: ClassVar[tuple[str, ...]] = ()  # related rows to fetch along with it, as for select_related
    max_attempts: ClassVar[int] = 3

    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True, default="")
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    claim = models.UUIDField(null=True, editable=False)
    heartbeat_at = models.DateTimeField(db_default=Now(), editable=False)  # while it is queued: when it is due

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["heartbeat_at"], condition=Q(status__in=UNFINISHED), name="%(class)s_open")]

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    def announce(self) -> None:
        """Tell open pages that the status changed. The row may be newer than this object."""


class JobFailed(Exception):
    """Trying again would not help. The message names the cause, for the user."""


class JobPostponed(Exception):
    """Something that the job needs is away for now. It waits for the sweep, and this attempt does not count."""


J = TypeVar("J", bound=Job)


def enqueue(job: Job) -> None:
    """Wake a worker for a new job, once the transaction commits."""
    transaction.on_commit(lambda: wake(job.queue))


def requeue(job: Job, **fields: object) -> None:
    """Run the job again from the start. A run under way loses its lease."""
    type(job)._base_manager.filter(pk=job.pk).update(
        status=Job.Status.QUEUED, error="", attempts=0, claim=None, heartbeat_at=Now(), **fields
    )
    enqueue(job)
    job.announce()


def run(kind: type[J], job_id: int, work: Callable[[J, Lease], None]) -> bool:
    """Claim the job and do the work, which saves its results inside `lease.finishing()`. False if it was not waiting."""
    job = _claim(kind, job_id)
    if job is None:
        return False
    lease = Lease(job)
    try:
        with heartbeat.keeping_alive(lease):
            work(job, lease)
    except LeaseLost:
        return True
    except JobFailed as failure:
        lease.held().update(status=Job.Status.FAILED, error=str(failure), claim=None)
    except JobPostponed as reason:
        _postpone(lease, str(reason))
    except Exception as error:
        logger.exception("%s %s failed on attempt %s.", kind.__name__, job_id, job.attempts)
        if is_outage(error):
            release_connection()
            _postpone(lease, "")
        elif isinstance(error, OSError) and error.errno in NO_ROOM:
            _postpone(lease, DISK_FULL)
        else:
            _retry_or_give_up(job, lease.held(), job.max_attempts, due_at=F("heartbeat_at"))
    job.announce()
    return True


def _claim(kind: type[J], job_id: int) -> J | None:
    """Of all the workers that try at once, only one finds the row still queued."""
    claim = uuid.uuid4()
    row = kind._base_manager.filter(pk=job_id)
    waiting = row.filter(status=Job.Status.QUEUED)
    if not waiting.update(status=Job.Status.PROCESSING, claim=claim, attempts=F("attempts") + 1, heartbeat_at=Now()):
        return None
    if kind.loads:
        row = row.select_related(*kind.loads)
    return row.filter(claim=claim).first()


@cache
def kinds() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def due(kind: type[J]) -> models.QuerySet[J]:
    """Those that could start now."""
    return kind._base_manager.filter(status=Job.Status.QUEUED, heartbeat_at__lte=Now())


def hold(jobs: models.QuerySet[J]) -> None:
    """Keep their workers from saving until the transaction ends. A row added during a deletion would make it fail."""
    list(jobs.select_for_update(of=["self"]).order_by("pk").values_list("pk"))


def sweep() -> None:
    """Take jobs back from workers that went quiet, and wake workers for jobs whose wake-up was lost."""
    # While a queue holds wake-ups, an old job is probably just waiting its turn.
    empty = {kind.queue for kind in kinds() if queue_is_empty(kind.queue)}
    for kind in kinds():
        quiet = kind._base_manager.filter(status=Job.Status.PROCESSING, heartbeat_at__lt=Now() - QUIET_AFTER)
        for job in quiet:
            _retry_or_give_up(job, quiet.filter(pk=job.pk), MOST_INTERRUPTED_ATTEMPTS, due_at=_after_backoff(job))
            job.announce()
        if kind.queue in empty:
            by_user = due(kind).order_by().values(whose=kind.done_for).annotate(count=Count("pk"))
            wanted = sum(min(row["count"], WAKE_UPS_FOR_A_USER) for row in by_user)
            for _ in range(min(wanted, MOST_WAKE_UPS)):
                wake(kind.queue)


def _postpone(lease: Lease, reason: str) -> None:
    later = Now() + POSTPONED_FOR
    # While other things are away, its worker's deaths say little about the job, so most of them are forgiven.
    attempts = Least(F("attempts"), lease.job.max_attempts) - 1
    lease.held().update(status=Job.Status.QUEUED, error=reason, claim=None, attempts=attempts, heartbeat_at=later)


def _after_backoff(job: Job) -> Combinable:
    """At once the first time. Then at random, or the jobs that died beside one that kills its worker would again."""
    if job.attempts <= 1:
        return F("heartbeat_at")
    return Now() + LONGEST_BACKOFF * random.random()


def _retry_or_give_up(job: Job, row: models.QuerySet[Job], most_attempts: int, due_at: Combinable) -> None:
    """`row` must no longer match once the job has failed."""
    row.filter(attempts__gte=most_attempts).update(status=Job.Status.FAILED, error=GAVE_UP, claim=None)
    if row.update(status=Job.Status.QUEUED, claim=None, heartbeat_at=due_at):
        enqueue(job)


def wake(queue: str) -> None:
    try:
        current_app.send_task("common.tasks.run_next", args=[queue], queue=queue, ignore_result=True)
    except (OperationalError, RedisError, OSError):
        logger.warning("Redis is away, so a job in the %s queue waits for the sweep.", queue)
