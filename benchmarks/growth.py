"""The same work at one size and at ten times that, each in a new installation."""

import json
import os
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from benchmarks.driving import Figures, User, gazetteer, memory_mib
from tests.mock_provider import MockProvider
from tests.servers import Instance, wait_for

CHATS, MESSAGES_EACH = 200, 10
Cost = tuple[float, float]  # seconds, and MiB at the peak


def measure(options: Namespace) -> Figures:
    small, large = _costs(1), _costs(10)
    for work, (seconds, peak) in small.items():
        yield work, f"{seconds:.1f} s and {peak:.0f} MiB; tenfold, {large[work][0]:.1f} s and {large[work][1]:.0f} MiB"


def _costs(times: int) -> dict[str, Cost]:
    document = b"\n\n".join(gazetteer(seed) for seed in range(times))
    export = json.dumps([_chat(number) for number in range(CHATS * times)]).encode()
    with MockProvider() as unused, Instance(COMPANION_MODEL_URL=unused.url, COMPANION_MODEL="mock") as instance:
        admin = User.admin_of(instance.start())
        admin.ingest("warming.md", b"The first document also starts the parser.")
        costs = {
            "A document of 96 passages": _watched(instance, lambda: admin.ingest("gazetteer.md", document)),
            f"An import of {CHATS * MESSAGES_EACH:,} messages": _watched(instance, lambda: _import(admin, export)),
        }
        instance.stop()
        return costs | {"A backup of both, with the command's start": _backup(instance)}


def _chat(number: int) -> dict[str, object]:
    messages = [
        {"role": ("user", "assistant")[turn % 2], "content": f"The path from pier {number} passes gate {turn}. " * 8}
        for turn in range(MESSAGES_EACH)
    ]
    return {"id": str(number), "title": f"Walk {number}", "chat": {"messages": messages}}


def _import(user: User, export: bytes) -> None:
    path = f"/imports/{user.http.post('/imports', files={'file': ('chats.json', export)}).json()['id']}"
    wait_for(lambda: user.http.get(path).json()["status"] == "ready", "the import", 900)


def _watched(instance: Instance, work: Callable[[], object]) -> Cost:
    began, peak = time.monotonic(), memory_mib(instance)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while wait([running], 1).not_done:
            with suppress(OSError):  # a process ended while it was weighed
                peak = max(peak, memory_mib(instance))
        running.result()
    return time.monotonic() - began, peak


def _backup(instance: Instance) -> Cost:
    began = time.monotonic()
    process = instance.spawn("backup", str(instance.folder / "all.backup"), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "The backup failed."
    return time.monotonic() - began, usage.ru_maxrss / 1024
