"""A run that is under way is played by calling for the next job from inside it."""

from datetime import timedelta

import pytest
from celery import current_app
from django.db.models import F

from common import fair_queues, jobs
from companion.chat.conversations import start_conversation
from companion.chat.sending import send
from companion.moving.models import Import
from companion.tutor.models import Preparation, Quiz
from inference.callers import current_caller
from memory.learning.requesting import request_distillation
from memory.models import Distillation, Indexing
from rag.collections import own_library
from rag.documents import add_document
from rag.models import Document

pytestmark = pytest.mark.django_db

MAKERS = {
    "replies": lambda user, number: send(start_conversation(user), "Hello"),
    "distill": lambda user, number: request_distillation(user, user.pk * 100 + number, whole=True),
    "ingest": lambda user, number: Import.objects.create(user=user),
    "study": lambda user, number: Preparation.objects.create(user=user),
}


@pytest.fixture
def play(monkeypatch):
    """play(queue) is one wake-up. It gives the caller and the job of each run that starts; `during` is their work."""
    current_app.loader.import_default_modules()
    monkeypatch.setattr(fair_queues, "_turns", {})
    real_run = jobs.run

    def wake_up(queue, during=lambda: None):
        started = []

        def work(job, lease):
            started.append((current_caller(), job))
            during()
            with lease.finishing():
                pass

        with monkeypatch.context() as patch:
            patch.setattr(jobs, "run", lambda kind, job_id, _work: real_run(kind, job_id, work))
            fair_queues.run_next(queue)
        return started

    return wake_up


def all_at_once(play, queue):
    """The runs that start while none ends."""
    later = []
    first = play(queue, lambda: later.extend(all_at_once(play, queue)))
    return first + later


@pytest.mark.parametrize("queue", MAKERS)
def test_a_user_who_comes_last_does_not_wait_for_anothers_backlog(queue, play, owner, outsider):
    for user, count in ((owner, 5), (outsider, 2)):
        for number in range(count):
            MAKERS[queue](user, number)
    callers = [int(caller) for _ in range(8) for caller, _job in play(queue)]
    assert callers == [owner.pk, outsider.pk] * 2 + [owner.pk] * 3


@pytest.mark.parametrize(("queue", "share"), [("replies", 4), ("distill", 2), ("ingest", 2), ("study", 2)])
def test_a_user_gets_only_their_share_of_a_worker(queue, share, play, owner, outsider):
    for number in range(7):
        MAKERS[queue](owner, number)
    MAKERS[queue](outsider, 0)
    assert sorted(int(caller) for caller, _job in all_at_once(play, queue)) == [owner.pk] * share + [outsider.pk]


def test_the_end_of_a_job_wakes_a_worker_only_if_another_waits(play, owner, monkeypatch):
    monkeypatch.setattr(jobs, "wake", (woken := []).append)
    for number in range(2):
        MAKERS["study"](owner, number)
    assert play("study") and play("study") and woken == ["study"]


def test_a_quiz_starts_beside_a_full_share_of_long_work(play, owner):
    for number in range(3):
        MAKERS["study"](owner, number)
    started = []

    def ask_for_a_quiz():
        Quiz.objects.create(user=owner)
        started.extend(play("study"))

    play("study", lambda: play("study", ask_for_a_quiz))
    assert [type(job) for _caller, job in started] == [Quiz]


def test_what_was_just_said_is_learned_before_an_import(play, owner):
    request_distillation(owner, 1, whole=True)
    request_distillation(owner, 2)
    assert play("distill")[0][1].conversation_id == 2


def test_a_document_that_is_only_read_afresh_waits_for_everybody(play, owner, outsider):
    old = add_document(own_library(owner), "old", b"Old.")
    Document.objects.update(indexed_at=F("created_at"))
    new = [add_document(own_library(outsider), name, name.encode()) for name in ("one", "two")]
    assert [play("ingest")[0][1] for _ in range(3)] == [*new, old]


def test_a_postponed_job_rests_and_is_in_nobodys_way(play, owner):
    def postpone():
        raise jobs.JobPostponed

    Indexing.objects.create(user=owner)
    MAKERS["distill"](owner, 0)
    play("distill", postpone)
    assert [type(job) for _ in range(2) for _caller, job in play("distill")] == [Distillation]
    Indexing.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=1))
    assert play("distill")


@pytest.mark.parametrize(("queue", "share"), [("replies", 4), ("distill", 2)])
def test_a_backlog_runs_one_at_a_time_only_while_others_are_about(queue, share, play, owner, outsider, monkeypatch):
    MAKERS[queue](outsider, 0)
    play(queue)
    for number in range(fair_queues.BACKLOG + 2 * share):
        MAKERS[queue](owner, number)
    assert len(all_at_once(play, queue)) == 1
    monkeypatch.setattr(fair_queues, "ABOUT_SECONDS", 0)
    assert len(all_at_once(play, queue)) == share


def test_the_sweep_wakes_no_more_workers_than_a_user_could_use(owner, outsider, monkeypatch):
    for user in [owner] * 9 + [outsider]:
        MAKERS["study"](user, 0)
    monkeypatch.setattr(jobs, "queue_is_empty", lambda queue: True)
    monkeypatch.setattr(jobs, "wake", (woken := []).append)
    jobs.sweep()
    assert woken == ["study"] * 5
