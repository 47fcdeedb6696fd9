"""Learning from imported chats."""

import pytest

from common.jobs import requeue
from companion.moving import importing
from tests.moving.samples import CHATGPT, OPEN_WEBUI

pytestmark = pytest.mark.django_db


def test_no_chat_is_left_out_of_learning_by_a_killed_worker(killed_once, owner, work_off, known):
    job = killed_once(owner, [CHATGPT, OPEN_WEBUI])
    requeue(job)
    work_off()
    job.refresh_from_db()
    assert (len(job.conversation_ids), job.already_here) == (2, 0)
    importing.learn_from(job)
    work_off()
    assert known() == ["I live in Bern."]


def test_what_came_in_before_an_import_was_given_up_can_be_learned_from(killed_once, owner, signed_in):
    killed_once(owner, [CHATGPT, OPEN_WEBUI])
    owner.imports.update(status="failed")
    assert "Learn from them" in signed_in(owner).get("/account/data").text


def test_learning_from_an_import_shows_its_progress_and_can_be_stopped_and_taken_up_again(
    bring, owner, work_off, known, signed_in
):
    job, client = bring(owner, [CHATGPT, OPEN_WEBUI]), signed_in(owner)
    client.post(f"/account/imports/{job.pk}/learn")
    assert "<progress" in client.get("/account/data").text
    client.post(f"/account/imports/{job.pk}/stop")
    work_off()
    assert known() == []
    client.post(f"/account/imports/{job.pk}/learn")
    work_off()
    assert known() == ["I live in Bern."]


def test_learning_from_an_import_while_paused_says_why_not(bring, owner, api, signed_in):
    job = bring(owner, [CHATGPT])
    signed_in(owner).post("/memories/mode/", {"mode": "paused"})
    refusal = api(owner).post(f"/imports/{job.pk}/learn")
    assert refusal.status_code >= 400 and "Learning is paused" in refusal.text
