"""The chat engine's process: decides which orders run, and steps them together."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import Any

from inference.server.orders import STEP_TOKENS, End, Order, Progress
from inference.server.resident import release_mapped

MOST_RUNNING = 16
MOST_BACKGROUND = 4
PATIENCE = 60.0  # seconds after which one background order runs even though people keep coming
TIMED_STEPS = 31


@dataclass
class _Job:
    order: Order
    arrived: float = field(default_factory=time.monotonic)
    handle: Any = None  # set while it is in the pipeline
    writing: bool = False  # its prompt has been read


class Batcher:
    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self.jobs: dict[int, _Job] = {}
        self.full_steps: deque[float] = deque(maxlen=TIMED_STEPS)  # the seconds that each took

    @property
    def reading_speed(self) -> float:
        """Prompt tokens a second, or 0 before any long prompt."""
        return STEP_TOKENS / median(self.full_steps) if self.full_steps else 0

    def accept(self, number: int, order: Order | None) -> None:
        """No order means that the one of this number is withdrawn."""
        if order:
            self.jobs[number] = _Job(order)
        elif job := self.jobs.pop(number, None):
            _withdraw(job)

    def step(self) -> list[tuple[int, Progress]]:
        news = self._admit()
        began = time.perf_counter()
        try:
            self._pipeline.step()
        except RuntimeError:
            # A schema is compiled when its first token is chosen, and one that fails then fails every later step.
            suspects = [n for n, job in self.jobs.items() if job.handle and job.order.schema and not job.writing]
            if not suspects:
                raise
            self.accept(suspects[0], None)
            return [*news, (suspects[0], Progress([], "bad schema"))]
        seconds = time.perf_counter() - began
        for number, job in list(self.jobs.items()):
            if job.handle and (progress := _read(job)):
                news.append((number, replace(progress, reading_speed=self.reading_speed)))
                if progress.end:
                    del self.jobs[number]
        if any(job.handle and not job.writing for job in self.jobs.values()):  # some prompt is left, so it was full
            self.full_steps.append(seconds)
        return news

    def _admit(self) -> list[tuple[int, Progress]]:
        people = [number for number, job in self.jobs.items() if not job.order.background]
        background = [number for number, job in self.jobs.items() if job.order.background]
        allowed = background[:MOST_BACKGROUND]
        if people:
            # Writing rides along with a person's steps at little cost. Reading a prompt does not, so it is put off,
            # and the prefix cache keeps what was read.
            overdue = [n for n in allowed[:1] if time.monotonic() - self.jobs[n].arrived > PATIENCE]
            allowed = [n for n in allowed if self.jobs[n].writing or n in overdue]
        for number in set(background) - set(allowed):
            _withdraw(self.jobs[number])
        refused = []
        for number in people[:MOST_RUNNING] + allowed:
            job = self.jobs[number]
            try:
                job.handle = job.handle or self._pipeline.add(job.order)
            except RuntimeError:
                if not job.order.schema:
                    raise
                del self.jobs[number]
                refused.append((number, Progress([], "bad schema")))
        return refused


def _withdraw(job: _Job) -> None:
    if job.handle:
        job.handle.cancel()
        job.handle = None


def _read(job: _Job) -> Progress | None:
    tokens: list[int] = []
    end: End = ""
    while job.handle.can_read():
        for output in job.handle.read().values():
            tokens += output.generated_ids
            if output.finish_reason.name != "NONE":
                end = "length" if output.finish_reason.name == "LENGTH" else "stop"
    if not end and (status := job.handle.get_status().name) != "RUNNING":
        end = "too large" if status == "IGNORED" else "stop"
    job.writing |= bool(tokens)
    return Progress(tokens, end) if tokens or end else None


def _run_alone(batcher: Batcher, prompt: list[int]) -> None:
    batcher.accept(0, Order(prompt, [0], max_tokens=2))
    while batcher.jobs:
        batcher.step()


def serve(pipeline: Any, pipe: Connection, warmed_up: Callable[[], None] = lambda: None) -> None:
    batcher = Batcher(pipeline)
    _run_alone(batcher, [1, 2, 3])  # the first steps lay the weights out, and take seconds
    _run_alone(batcher, list(range(100, 100 + STEP_TOKENS + 1)))  # one full step, to be timed
    warmed_up()
    pipe.send([(0, Progress([], reading_speed=batcher.reading_speed))])
    while True:
        while pipe.poll(0 if batcher.jobs or pipeline.busy() else None):
            batcher.accept(*pipe.recv())
        if news := batcher.step():
            pipe.send(news)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends this process, or its end of the pipe closes
    from inference.server.pipeline import Pipeline

    with suppress(EOFError, ConnectionError):
        folder = Path(sys.argv[1])
        serve(Pipeline(folder), Connection(int(sys.argv[2])), lambda: release_mapped(folder / "openvino_model.bin"))
    os._exit(0)
