"""The reading speed, measured on a pipeline whose steps move a pretend clock."""

from types import SimpleNamespace

import pytest

from inference.server.batching import TIMED_STEPS, Batcher
from inference.server.orders import STEP_TOKENS, Order

WRITING_SECONDS = 0.01


class Request:
    def __init__(self, order):
        self.unread, self.unwritten, self.outputs = len(order.prompt), order.max_tokens, []

    def write(self):
        self.unwritten -= 1
        reason = SimpleNamespace(name="NONE" if self.unwritten else "LENGTH")
        self.outputs.append({0: SimpleNamespace(generated_ids=[7], finish_reason=reason)})

    def can_read(self):
        return bool(self.outputs)

    def read(self):
        return self.outputs.pop(0)

    def get_status(self):
        return SimpleNamespace(name="RUNNING")


class Pipeline:
    """Runs one request at a time."""

    now = 0.0
    speed = 50  # prompt tokens a second

    def add(self, order):
        self.request = Request(order)
        return self.request

    def step(self):
        count = min(self.request.unread, STEP_TOKENS)
        self.request.unread -= count
        self.now += count / self.speed if count else WRITING_SECONDS
        if not self.request.unread:
            self.request.write()


@pytest.fixture
def pipeline(monkeypatch):
    pipeline = Pipeline()
    clock = SimpleNamespace(perf_counter=lambda: pipeline.now, monotonic=lambda: pipeline.now)
    monkeypatch.setattr("inference.server.batching.time", clock)
    return pipeline


def speed_reported(batcher, prompt_tokens):
    batcher.accept(1, Order([1] * prompt_tokens, [0], max_tokens=40))
    while batcher.jobs:
        news = batcher.step()
    return news[-1][1].reading_speed


def test_short_prompts_and_writing_do_not_count_as_reading(pipeline):
    batcher = Batcher(pipeline)
    assert speed_reported(batcher, 10) == 0
    assert speed_reported(batcher, STEP_TOKENS + 1) == pytest.approx(50)
    assert speed_reported(batcher, 10) == pytest.approx(50)


def test_the_speed_ignores_one_stall_but_follows_a_lasting_change(pipeline):
    batcher = Batcher(pipeline)
    speed_reported(batcher, 2 * TIMED_STEPS * STEP_TOKENS)
    pipeline.speed = 5
    assert speed_reported(batcher, STEP_TOKENS + 1) == pytest.approx(50)
    assert speed_reported(batcher, TIMED_STEPS * STEP_TOKENS) == pytest.approx(5)
