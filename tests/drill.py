"""Chats, uploads, learns, syncs and studies while the installation's processes are killed. `python -m tests.drill FAULTS`."""

import itertools
import json
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
from playwright.sync_api import expect, sync_playwright

from tests.chromium import launch_chromium
from tests.conftest import PASSWORD
from tests.connectors.serving import rclone_serving
from tests.live import parrot
from tests.mock_provider import MockProvider, openai_stream
from tests.servers import Instance, wait_for

FAULTS = ["web", "replies", "ingest", "distill", "scheduler", "models", "redis", "postgres", "hang", "full disk"]
CALM_SECONDS = 8
PATIENCE_SECONDS = 1200  # on a busy machine, a reply can be cut off by round after round of faults
REPLY = "One two three four five six seven eight."
JOB_TABLES = "SELECT table_name FROM information_schema.columns WHERE column_name = 'heartbeat_at'"
STALE_VECTORS = """
    SELECT 1 FROM rag_passage WHERE space_id IS NULL UNION ALL SELECT 1 FROM memory_memory WHERE embedder = 'retired'
"""
SCHOOL_RESULTS = {
    "synced files": "SELECT 1 FROM rag_document WHERE synced_from = 'connector' AND passage_count > 0",
    "quizzes": "SELECT 1 FROM tutor_attempt WHERE quiz_id IS NOT NULL",
    "guides": "SELECT 1 FROM tutor_guide WHERE done = total AND total > 0",
    "assignments": "SELECT 1 FROM classes_item WHERE topic <> 'By hand'",
    "marked answers": "SELECT 1 FROM classes_answer WHERE grade <> ''",
}


class Drill:
    def __init__(self, instance, webdav, seed):
        self.instance, self.chance, self.over = instance, random.Random(seed), threading.Event()
        self.webdav, self.hangs_until = webdav, 0
        self.sent, self.uploaded, self.edited, self.deleted = [], [], [], []

    def answer(self, path, body):
        time.sleep(max(self.hangs_until - time.monotonic(), 0))
        return (
            openai_stream(REPLY, 0.05) if body.get("stream") and "response_format" not in body else parrot(path, body)
        )

    def insist(self, method, path, accept=(), **request):
        """As a careful client does: the same request again, until it is acknowledged."""

        def attempt():
            with suppress(httpx.HTTPError), self.api.stream(method, path, **request) as response:
                if response.is_success or response.status_code in accept:
                    streamed = "event-stream" in response.headers.get("Content-Type", "")
                    return [response.json() if not streamed and response.read() else None]
            return None

        return wait_for(attempt, f"{method} {path}", PATIENCE_SECONDS)[0]

    def chat(self, number):
        text, streamed = f"My hobby is collecting stamps, and I have {number} albums.", {"Accept": "text/event-stream"}
        self.insist(
            "POST",
            f"/conversations/{self.chats[number % 3]}/messages",
            json={"content": text, "client_id": str(number)},
            headers=streamed,
        )
        self.sent.append(text)

    def upload(self, number):
        self.insist(
            "POST",
            f"/collections/{self.shelf}/documents",
            files={"file": (f"{number}.txt", f"Report {number}.".encode())},
        )
        self.uploaded.append(f"{number}.txt")

    def revise(self, number):
        path = f"/memories/{self.insist('POST', '/memories', json={'text': f'Owns draft{number}x'})['id']}"
        if number % 2:
            self.insist("PATCH", path, json={"text": f"Owns final{number}x"})
            self.edited.append(f"Owns final{number}x")
        else:
            self.insist("DELETE", path, accept=[404])
        self.deleted.append(f"Owns draft{number}x")

    def start_school(self):
        code = f"from tests.drill_school import run; run({str(self.instance.folder)!r}, {self.webdav!r})"
        school = self.instance.spawn("shell", "-v0", "-c", code, stdout=subprocess.PIPE)
        assert school.stdout.readline() == "ready\n"
        return school

    def keep(self, work):
        for number in itertools.count():
            work(number)
            if self.over.wait(2):
                return

    def pid(self, name):
        with suppress(OSError, ValueError):
            pid = int((self.instance.config.state / f"{name}.pid").read_text())
            os.kill(pid, 0)
            return pid

    def rounds_of_faults(self):
        """Without the calm between rounds the model would never be there, and the faults would meet little work."""
        while True:
            yield from self.chance.sample(FAULTS, len(FAULTS))
            time.sleep(CALM_SECONDS)

    def strike(self, fault):
        if fault == "hang":
            self.hangs_until = time.monotonic() + 6
        elif fault == "full disk":  # no file may grow, for the processes that write uploads and logs
            pids = [wait_for(lambda name=name: self.pid(name), name) for name in ("web", "ingest")]
            for most in (0, resource.RLIM_INFINITY):
                for pid in pids:
                    with suppress(ProcessLookupError):
                        resource.prlimit(pid, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
                time.sleep(2 if most == 0 else 0)
        else:
            os.kill(victim := wait_for(lambda: self.pid(fault), fault), signal.SIGKILL)
            wait_for(lambda: self.pid(fault) not in (None, victim), f"a new {fault}")

    def run(self, faults, page):
        instance = self.instance.start()
        code = f"from companion.accounts.tokens import *; print(issue_token(User.objects.create_superuser('drill', password={PASSWORD!r}), 'drill'))"
        headers = {"Authorization": f"Bearer {instance.command('shell', '-v0', '-c', code).strip()}"}
        self.api = httpx.Client(base_url=f"{instance.url}/api/v1", headers=headers, timeout=30, trust_env=False)
        self.shelf = self.insist("POST", "/collections", json={"name": "Drill"})["id"]
        self.chats = [self.insist("POST", "/conversations", json={})["id"] for _ in range(3)]
        page.goto(f"{instance.url}/chats/{self.chats[0]}/")
        page.fill("[name=username]", "drill")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector("#composer")
        with self.start_school() as school, ThreadPoolExecutor(3) as pool:
            workers = [pool.submit(self.keep, work) for work in (self.chat, self.upload, self.revise)]
            try:
                for fault in itertools.islice(self.rounds_of_faults(), faults):
                    time.sleep(self.chance.uniform(0.1, 1))
                    self.strike(fault)
                    if any(worker.done() for worker in workers):  # it has failed, and says why below
                        break
                wait_for(instance.ready, "recovery")
            finally:
                self.over.set()
                (instance.folder / "over").touch()
            for worker in workers:
                worker.result()
            asked_for = json.loads(school.stdout.read())
        return self.audit(page, asked_for)

    def audit(self, page, asked_for):
        with psycopg.connect(self.instance.config.database_url, autocommit=True) as database:

            def column(query):
                return [value for (value,) in database.execute(query)]

            def jobs(condition):
                each = (f"SELECT '{table}: ' || error FROM {table} WHERE {condition}" for table in column(JOB_TABLES))
                return column(" UNION ALL ".join(each))

            wait_for(lambda: not jobs("status IN ('queued', 'processing')"), "every job to end", 240)
            assert not (failed := jobs("status = 'failed'")), Counter(failed)
            wait_for(lambda: not column(STALE_VECTORS), "everything to be embedded again", 240)
            assert {what: len(column(query)) for what, query in SCHOOL_RESULTS.items()} == asked_for
            assert sorted(column("SELECT content FROM chat_message WHERE role = 'user'")) == sorted(self.sent)
            assert sorted(column(f"SELECT name FROM rag_document WHERE collection_id = {self.shelf}")) == sorted(
                self.uploaded
            )
            replies = Counter(column("SELECT status FROM chat_reply"))
            assert replies.total() == len(self.sent)
            written = set(column("SELECT content FROM chat_message WHERE role = 'assistant'"))
            assert written == {REPLY}, written
            memories = Counter(column("SELECT text FROM memory_memory"))
            assert (
                max(memories.values()) == 1
                and set(self.edited) <= set(memories)
                and not set(self.deleted) & set(memories)
            )
            assert sum(text.startswith("My hobby") for text in memories) == len(self.sent)
            shown = column(f"SELECT content FROM chat_message WHERE conversation_id = {self.chats[0]} ORDER BY id")
        expect(page.locator(".message > :is(.bubble, .prose)")).to_have_text(shown, timeout=60_000)
        verdict = self.instance.command("ledger", "verify").splitlines()[-1]
        acknowledged = {
            "messages": len(self.sent),
            "uploads": len(self.uploaded),
            "edits and deletions": len(self.deleted),
        }
        return {"acknowledged": acknowledged | asked_for, "ledger": verdict}


def drill(faults, seed=0):
    with (
        MockProvider() as model,
        Instance(COMPANION_MODEL_URL=model.url, COMPANION_MODEL="drill") as instance,
        sync_playwright() as playwright,
    ):
        (source := instance.folder / "source").mkdir()
        with rclone_serving("webdav", source, "--user=ada", "--pass=hush") as webdav:
            one = Drill(instance, webdav, seed)
            model.answer = one.answer
            return one.run(faults, launch_chromium(playwright).new_page())


if __name__ == "__main__":
    print(drill(int(sys.argv[1])))
