import json
import threading
from contextlib import ExitStack

import pytest
from django.core.files.base import ContentFile

from companion.replies import starting
from companion.replies.starting import AT_ONCE, LONG_LINE, place_to_start
from rag.answering.results import RecordedHit


def start_another():
    started = threading.Event()

    def start():
        with place_to_start(user_id=1):
            started.set()

    threading.Thread(target=start, daemon=True).start()
    return started


def test_a_reply_waits_until_one_before_it_has_reached_the_model(monkeypatch):
    monkeypatch.setattr(starting, "PATIENCE_SECONDS", 60)
    with ExitStack() as stack:
        place, *_others = [stack.enter_context(place_to_start(user_id=1)) for _ in range(AT_ONCE)]
        started = start_another()
        assert not started.wait(0.1)
        place.free()
        assert started.wait(30)


def test_replies_that_are_stuck_hold_nobody_up_for_long():
    with ExitStack() as stack:
        for _ in range(AT_ONCE):
            stack.enter_context(place_to_start(user_id=1))
        assert start_another().wait(30)


def test_a_turn_holds_no_place_while_the_model_writes(ask, model, monkeypatch):
    places = threading.Semaphore(1)
    monkeypatch.setattr(starting, "_places", places)
    was_free = []
    stream = model.stream

    def noting(request):
        was_free.append(places.acquire(blocking=False))
        return stream(request)

    monkeypatch.setattr(model, "stream", noting)
    ask("What is a lever?")
    assert was_free == [True]
    assert not places.acquire(blocking=False), "the place was given back twice"


def test_a_turn_holds_no_place_while_its_files_are_read(ask, monkeypatch):
    places = threading.Semaphore(1)
    monkeypatch.setattr(starting, "_places", places)
    was_free = []

    def noting(*_):
        was_free.append(places.acquire(blocking=False))
        return []

    monkeypatch.setattr("companion.replies.turn.read_attachments", noting)
    ask("What is a lever?", files=[ContentFile(b"A lever is a bar.", "lever.txt")])
    assert was_free == [True]


@pytest.mark.parametrize(
    ("others", "remote", "sources_only", "reranks"),
    [
        (LONG_LINE, True, False, False),
        (LONG_LINE - 1, True, False, True),
        (LONG_LINE, False, False, True),
        (LONG_LINE, True, True, True),
    ],
)
def test_only_a_large_model_in_a_crowd_goes_without_the_reranker(
    shelve, ask, model, owner, others, remote, sources_only, reranks
):
    shelve({"mill.md": "The mill was built in 1822."})
    model.reply, model.remote = "The mill was built in 1822.", remote
    with ExitStack() as stack:
        for number in range(1, others + 1):
            stack.enter_context(starting._line.joined_by(owner.pk + number))
        reply = ask("When was the mill built?", sources_only=sources_only)
    (search,) = json.loads(owner.ledger.get().content)["searches"]
    assert (RecordedHit(*search["hits"][0]).logit is not None) == reranks
    assert reply.citations.get(end__isnull=False).quote == model.reply
