"""Users take turns in every queue. A wake-up names no job, so whose turn it is, is decided when a thread is free."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from celery import current_app
from django.conf import settings
from django.db import connection

from common import jobs
from common.jobs import Job, Priority
from inference.callers import on_behalf_of

SHARE = 2  # how many of one user's jobs a worker runs at once. It has more threads, so that others find one free
BACKLOG = 8  # a user with more jobs than this waiting gives way while others are about
SHARE_LEFT = 1 / 4  # to a user who gives way, rounded up
ABOUT_SECONDS = 60  # for which a user counts as being about, after a turn


class Waiting(NamedTuple):
    task: str
    job_id: int
    user_id: int | None  # the shared collections together count as one user
    priority: int
    since: datetime


def run_next(queue: str) -> None:
    """Run the job whose turn it is, if there is one."""
    turns = _turns.setdefault(queue, _Turns(queue))
    with turns.take() as job:
        if job is None:
            return
        with on_behalf_of(job.user_id):
            current_app.tasks[job.task].run(job.job_id)
    # A wake-up that came while its user had their full share did nothing, so it is made up for.
    if turns.any_is_due():
        jobs.wake(queue)


class _Turns:
    """Each worker process keeps its own count, so that a second machine doubles what one user can get done."""

    def __init__(self, queue: str) -> None:
        self._kinds = [kind for kind in jobs.kinds() if kind.queue == queue]
        self._queue = queue
        self._running: dict[int | None, list[Waiting]] = {}  # by user
        self._last_turn: dict[int | None, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def take(self) -> Iterator[Waiting | None]:
        connection.ensure_connection()  # first, so that nobody waits for the pool while holding the lock
        with self._lock:
            if job := self.next():
                self._running.setdefault(job.user_id, []).append(job)
                self._last_turn[job.user_id] = time.monotonic()
        try:
            yield job
        finally:
            if job:
                with self._lock:
                    self._running[job.user_id].remove(job)

    def next(self) -> Waiting | None:
        running = [job for jobs_of_user in list(self._running.values()) for job in jobs_of_user[:]]
        waiting = []
        for kind in self._kinds:
            waiting += _first_of_each_user(kind, [job.job_id for job in running if job.task == kind.task])
        return next(filter(self._may_start, sorted(waiting, key=self._place_in_line)), None)

    def any_is_due(self) -> bool:
        return any(jobs.due(kind).exists() for kind in self._kinds)

    def _may_start(self, job: Waiting) -> bool:
        one_more = 1 if job.priority == Priority.AWAITED else 0
        running = self._running_for(job.user_id) - one_more
        share = _share(self._queue)
        if running >= share:
            return False
        return running < share * SHARE_LEFT or not self._must_give_way(job.user_id)

    def _must_give_way(self, user_id: int | None) -> bool:
        """A provider knows nothing of our users, and may serve so few at once that one user's share would fill it."""
        if user_id is None:  # the shared collections stand for many people
            return False
        return self._others_are_about(user_id) and self._has_backlog(user_id)

    def _others_are_about(self, user_id: int) -> bool:
        lately = time.monotonic() - ABOUT_SECONDS
        return any(turn > lately for other, turn in list(self._last_turn.items()) if other != user_id)

    def _has_backlog(self, user_id: int) -> bool:
        theirs = [jobs.due(kind).alias(whose=kind.done_for).filter(whose=user_id) for kind in self._kinds]
        return sum(rows[: BACKLOG + 1].count() for rows in theirs) > BACKLOG

    def _place_in_line(self, job: Waiting) -> tuple[bool, int, float, int, datetime, int]:
        return (
            job.priority == Priority.SPARE,
            self._running_for(job.user_id),
            self._last_turn.get(job.user_id, 0),
            job.priority,
            job.since,
            job.job_id,
        )

    def _running_for(self, user_id: int | None) -> int:
        return len(self._running.get(user_id, []))


_turns: dict[str, _Turns] = {}


def _share(queue: str) -> int:
    return settings.REPLIES_AT_ONCE if queue == "replies" else SHARE


def _first_of_each_user(kind: type[Job], running: Collection[int]) -> list[Waiting]:
    """A running job may still be queued: another thread is about to claim it, or it has been asked for again."""
    due = jobs.due(kind).annotate(whose=kind.done_for, urgency=kind.priority)
    rows = due.values_list("pk", "whose", "urgency", "heartbeat_at")
    first = rows.exclude(pk__in=running).order_by("whose", "urgency", "heartbeat_at", "pk").distinct("whose")
    return [Waiting(kind.task, *row) for row in first]
