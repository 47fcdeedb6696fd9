import threading
from contextlib import ExitStack

from companion.replies import starting
from companion.replies.starting import AT_ONCE, place_to_start


def start_another():
    started = threading.Event()

    def start():
        with place_to_start():
            started.set()

    threading.Thread(target=start, daemon=True).start()
    return started


def test_a_reply_waits_until_one_before_it_has_reached_the_model(monkeypatch):
    monkeypatch.setattr(starting, "PATIENCE_SECONDS", 60)
    with ExitStack() as stack:
        free_place, *_others = [stack.enter_context(place_to_start()) for _ in range(AT_ONCE)]
        started = start_another()
        assert not started.wait(0.1)
        free_place()
        assert started.wait(30)


def test_replies_that_are_stuck_hold_nobody_up_for_long():
    with ExitStack() as stack:
        for _ in range(AT_ONCE):
            stack.enter_context(place_to_start())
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
