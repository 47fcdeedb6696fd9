"""A worker's hold on a job, and the one thread per process that keeps every hold alive."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

if TYPE_CHECKING:
    from common.jobs import Job

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.25
HEARTBEAT_SECONDS = 3


class LeaseLost(Exception):
    """The job was stopped, deleted or queued anew, so this run's result must not be saved."""


class Lease:
    def __init__(self, job: "Job") -> None:
        self.job = job
        self._claim = job.claim
        self.on_lost: Callable[[], None] = lambda: None  # called from another thread

    def held(self) -> QuerySet["Job"]:
        return type(self.job)._base_manager.filter(pk=self.job.pk, claim=self._claim)

    def save(self, **fields: object) -> None:
        """Write progress to the job's row."""
        if not self.held().update(heartbeat_at=Now(), **fields):
            raise LeaseLost

    def advance(self, **fields: object) -> None:
        """As `save`, for a step that will not be done again. A long job so outlives any number of restarts."""
        self.save(attempts=1, **fields)

    @contextmanager
    def finishing(self, **fields: object) -> Iterator[None]:
        """A transaction for the job's results, which commits only if this run still holds the job."""
        with transaction.atomic():
            finished: dict[str, object] = {"status": self.job.Status.READY, "error": "", "claim": None}
            self.save(**(finished | fields))
            yield


class _Heartbeat:
    def __init__(self) -> None:
        self._leases: set[Lease] = set()
        self._lock = threading.Lock()
        self._running = False

    @contextmanager
    def keeping_alive(self, lease: Lease) -> Iterator[None]:
        # A claim made inside a transaction is invisible to other connections, this thread's included.
        if not connection.in_atomic_block:
            with self._lock:
                self._leases.add(lease)
                if not self._running:
                    self._running = True
                    threading.Thread(target=self._watch, name="leases", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._leases.discard(lease)

    def _watch(self) -> None:
        last_beat = time.monotonic()
        while True:
            time.sleep(WATCH_SECONDS * (1 + len(self._leases) // 30))  # less often in a crowd
            with self._lock:
                leases = list(self._leases)
                if not leases:
                    self._running = False
                    return
            beat = time.monotonic() - last_beat >= HEARTBEAT_SECONDS
            try:
                self._check(leases, beat)
            except Error:
                logger.warning("Could not reach the database to keep jobs alive.")
            finally:
                connection.close()
            if beat:
                last_beat = time.monotonic()

    def _check(self, leases: list[Lease], beat: bool) -> None:
        by_kind: dict[type[Job], list[Lease]] = defaultdict(list)
        for lease in leases:
            by_kind[type(lease.job)].append(lease)
        for kind, held in by_kind.items():
            rows = kind._base_manager.filter(
                pk__in=[lease.job.pk for lease in held], claim__in=[lease.job.claim for lease in held]
            )
            if beat:
                # A row that its own worker has locked is alive, and waiting for it would starve the others.
                with transaction.atomic():
                    unlocked = rows.select_for_update(skip_locked=True, no_key=True).values("pk")
                    kind._base_manager.filter(pk__in=unlocked).update(heartbeat_at=Now())
            claims = set(rows.values_list("claim", flat=True))
            for lease in held:
                if lease.job.claim not in claims:
                    lease.on_lost()


heartbeat = _Heartbeat()
