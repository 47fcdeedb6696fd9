"""Drives an installation from outside, and weighs it."""

import json
import random
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from tests.servers import Instance, wait_for

Figures = Iterator[tuple[str, str]]

PLACES = "harbour library orchard foundry chapel market school bridge mill garden station theatre".split()
TOWNS = "Aldmoor Brindle Corvane Dunmere Elstow Farrow Glenby Hartwick".split()


@dataclass(frozen=True)
class Timed:
    first_word: float
    whole: float
    reply: dict[str, Any]


class User:
    def __init__(self, instance: Instance, token: str) -> None:
        self.instance = instance
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{instance.url}/api/v1", headers=headers, timeout=600, trust_env=False)

    @classmethod
    def admin_of(cls, instance: Instance) -> "User":
        return cls(instance, instance.command("adduser", "bench", "--admin", "--token").split()[-1])

    def post(self, path: str, **body: Any) -> Any:
        return self.http.post(path, json=body).raise_for_status().json()

    def another(self, name: str) -> "User":
        return User(self.instance, self.post("/users", username=name)["token"])

    def chat(self, **options: Any) -> int:
        return self.post("/conversations", **options)["id"]

    def ask(self, text: str, chat: int) -> Timed:
        began, first, line = time.monotonic(), 0.0, ""
        streamed = {"Accept": "text/event-stream"}
        with self.http.stream(
            "POST", f"/conversations/{chat}/messages", json={"content": text}, headers=streamed
        ) as events:
            for line in filter(None, events.iter_lines()):
                first = first or (time.monotonic() - began if line == "event: delta" else 0)
        return Timed(first, time.monotonic() - began, json.loads(line.removeprefix("data:")))

    def settle(self, chat: int) -> None:
        wait_for(lambda: self.http.get(f"/conversations/{chat}").json()["distilled"], "distillation")

    def upload(self, name: str, content: bytes) -> dict[str, Any]:
        collection = self.post("/collections", name=f"{name} {time.time()}")["id"]
        return self.http.post(f"/collections/{collection}/documents", files={"file": (name, content)}).json()

    def ingest(self, name: str, content: bytes) -> dict[str, Any]:
        path = f"/documents/{self.upload(name, content)['id']}"
        wait_for(lambda: self.http.get(path).json()["status"] in ("ready", "failed"), name, 1800)
        return self.http.get(path).json()


def inside(instance: Instance, module: str, call: str) -> str:
    """What a function of another module here prints, when it is run within the installation."""
    code = f"from benchmarks.{module} import *; {call}"
    with instance.spawn("shell", "-v0", "-c", code, stdout=subprocess.PIPE) as process:
        output = process.communicate()[0]
    assert process.returncode == 0, call
    return output


def gazetteer(seed: int = 0) -> bytes:
    """96 sections of about 120 words, each with facts of its own."""
    chance, sections = random.Random(seed), []
    for town in TOWNS:
        for place in PLACES:
            others = " ".join(
                f"In {chance.randint(1850, 1990)} the council spent {chance.randint(2, 90)} thousand crowns on a road "
                f"from there to the {chance.choice(PLACES)}."
                for _ in range(5)
            )
            sections.append(
                f"## The {place} of {town}\n\nThe {place} of {town} opened in {chance.randint(1700, 1849)}. {others}"
            )
    return "\n\n".join(sections).encode()


def questions(count: int) -> list[str]:
    return [f"When did the {PLACES[n % len(PLACES)]} of {TOWNS[n % 7]} open?" for n in range(count)]


def warm_start(instance: Instance) -> float:
    instance.stop()
    began = time.monotonic()
    instance.start()
    return time.monotonic() - began


def memory_mib(instance: Instance) -> float:
    """The proportional set size of every process, PostgreSQL's and Redis's included."""
    waiting = [
        instance.process.pid,
        *(int(path.read_text().split()[0]) for path in instance.config.state.glob("*.pid")),
    ]
    seen: set[int] = set()
    while waiting:
        seen.add(pid := waiting.pop())
        waiting += [
            int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines() for pid in seen)
    return sum(int(line.split()[1]) for lines in rollups for line in lines if line.startswith("Pss:")) / 1024
