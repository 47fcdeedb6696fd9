import errno
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from common import jobs
from memory.models import Indexing
from tests.servers import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture
def job(owner):
    return Indexing.objects.create(user=owner)


def state(job):
    job.refresh_from_db()
    return job.status, job.attempts


def finish(job, lease):
    with lease.finishing():
        pass


def test_a_repeated_wake_up_does_the_work_once(job):
    runs = []
    for _ in range(2):
        jobs.run(Indexing, job.pk, lambda *both: (runs.append(1), finish(*both)))
    assert runs == [1] and state(job) == ("ready", 1)


def test_a_crash_is_tried_three_times_and_a_postponement_is_not_counted(job):
    def postpone(*_):
        raise jobs.JobPostponed

    jobs.run(Indexing, job.pk, postpone)
    assert state(job) == ("queued", 0)
    for _ in range(5):
        jobs.run(Indexing, job.pk, lambda *_: 1 / 0)
    assert state(job) == ("failed", 3)


def test_a_run_that_was_overtaken_saves_nothing(job):
    jobs.run(Indexing, job.pk, lambda found, lease: (jobs.requeue(found), finish(found, lease)))
    assert state(job) == ("queued", 0)


def test_the_sweep_takes_a_job_back_from_a_quiet_worker(job):
    Indexing.objects.update(status="processing", attempts=1, heartbeat_at=timezone.now() - timedelta(minutes=5))
    jobs.sweep()
    assert state(job) == ("queued", 1)


def test_the_sweep_leaves_a_job_with_a_worker_that_is_alive(job):
    Indexing.objects.update(status="processing", attempts=1, heartbeat_at=timezone.now())
    jobs.sweep()
    assert state(job) == ("processing", 1)


@pytest.mark.parametrize(("attempts", "status"), [(11, "queued"), (12, "failed")])
def test_a_job_outlives_eleven_deaths_of_its_worker(job, attempts, status):
    Indexing.objects.update(status="processing", attempts=attempts, heartbeat_at=timezone.now() - timedelta(minutes=5))
    jobs.sweep()
    assert state(job) == (status, attempts)


def test_jobs_that_died_together_twice_are_not_tried_together_again(job, outsider):
    Indexing.objects.create(user=outsider)
    Indexing.objects.update(status="processing", attempts=2, heartbeat_at=timezone.now() - timedelta(minutes=5))
    began = timezone.now()
    jobs.sweep()
    one, other = Indexing.objects.values_list("heartbeat_at", flat=True)
    assert began < min(one, other) < max(one, other) < timezone.now() + jobs.LONGEST_BACKOFF


def test_a_job_that_gets_further_each_time_outlives_any_number_of_deaths(job):
    def take_a_step_and_die(_job, lease):
        lease.advance()

    for _ in range(jobs.MOST_INTERRUPTED_ATTEMPTS + 1):
        jobs.run(Indexing, job.pk, take_a_step_and_die)
        Indexing.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))
        jobs.sweep()
    assert state(job) == ("queued", 1)


def test_deaths_during_an_outage_do_not_add_up(job):
    def postpone(*_):
        raise jobs.JobPostponed

    Indexing.objects.update(attempts=jobs.MOST_INTERRUPTED_ATTEMPTS - 1)
    jobs.run(Indexing, job.pk, postpone)
    assert state(job) == ("queued", 2)


def test_a_step_that_is_rolled_back_earns_no_more_attempts(job):
    @transaction.atomic
    def crash_in_a_step(_job, lease):
        lease.advance()
        raise ValueError

    for _ in range(5):
        jobs.run(Indexing, job.pk, crash_in_a_step)
    assert state(job) == ("failed", 3)


@pytest.mark.django_db(transaction=True)
def test_losing_the_database_is_no_attempt(job):
    jobs.run(Indexing, job.pk, lambda *_: connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())"))
    assert state(job) == ("queued", 0)


def test_a_job_waits_while_the_disk_is_full(job):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    jobs.run(Indexing, job.pk, write)
    assert state(job) == ("queued", 0) and "disk is full" in job.error


def test_a_crash_while_saving_results_keeps_none_and_the_job_is_tried_again(job, outsider):
    def save_half(_job, lease):
        with lease.finishing():
            Indexing.objects.create(user=outsider)
            raise ValueError

    jobs.run(Indexing, job.pk, save_half)
    assert state(job) == ("queued", 1) and not Indexing.objects.filter(user=outsider).exists()


@pytest.mark.django_db(transaction=True)
def test_a_slow_job_that_saves_nothing_meanwhile_stays_with_its_worker(job, monkeypatch):
    monkeypatch.setattr("common.leases.HEARTBEAT_SECONDS", 0)

    def take_long(found, lease):
        long_ago = timezone.now() - timedelta(minutes=5)
        Indexing.objects.update(heartbeat_at=long_ago)
        wait_for(Indexing.objects.filter(heartbeat_at__gt=long_ago).exists, "a heartbeat", seconds=10)
        jobs.sweep()
        finish(found, lease)

    jobs.run(Indexing, job.pk, take_long)
    assert state(job) == ("ready", 1)
