"""How long one user waits while another floods the site, against a mock chat model that serves only a few at once."""

import itertools
import json
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from statistics import median

import httpx

from benchmarks.driving import Figures, User, gazetteer, inside
from tests.conftest import PASSWORD
from tests.live import answer_to_schema
from tests.mock_provider import MockProvider, openai_stream
from tests.servers import Instance

PLACES_AT_THE_MODEL = 4
SECONDS_TO_READ = 0.5  # a prompt, before the model's first word
ROUNDS = 5
MESSAGES, UPLOADS, IMPORTED_CHATS = 150, 40, 300
CLASS = 35

_numbers = itertools.count()


def measure(options: Namespace) -> Figures:
    with _mock_model() as model, Instance(COMPANION_MODEL_URL=model.url, COMPANION_MODEL="mock") as instance:
        admin = User.admin_of(instance.start())
        yield f"{CLASS} sign in at once", _sign_in_together(instance)
        student, flooder = admin.another("student"), admin.another("flooder")
        _waits(student)  # loads the encoders
        usual = [_waits(student) for _ in range(ROUNDS)]
        _flood(flooder)
        flooded = [_waits(student) for _ in range(ROUNDS)]
        for what in usual[0]:
            before, during = (median(waits[what] for waits in rounds) for rounds in (usual, flooded))
            yield what, f"{before:.2f} s usually, {during:.2f} s in the flood ({during / before:.1f} times)"
        yield "The flood's jobs still waiting at the end", inside(instance, "seeding", "print_waiting_jobs()").strip()


@contextmanager
def _mock_model() -> Iterator[MockProvider]:
    """First come, first served, as a provider that knows nothing of our users would."""
    places = threading.Semaphore(PLACES_AT_THE_MODEL)

    def stream(text: str, pause: float) -> Iterator[dict]:
        with places:
            time.sleep(SECONDS_TO_READ)
            yield from openai_stream(text, pause)

    def answer(path: str, body: dict) -> object:
        if body.get("stream"):
            return stream(answer_to_schema(body), 0) if "response_format" in body else stream("word " * 50, 0.04)
        with places:
            time.sleep(SECONDS_TO_READ)
            return {"choices": [{"message": {"content": answer_to_schema(body)}}]}

    with MockProvider(answer) as model:
        yield model


def _waits(user: User) -> dict[str, float]:
    number, chat = next(_numbers), user.chat()
    reply = user.ask(f"My hobby is collecting stamps, and I have {number} albums.", chat)
    waits = {"A reply's first word": reply.first_word, "A whole reply": reply.whole}
    waits["Learning from it"] = _seconds_until(user, lambda: f"/conversations/{chat}", "distilled", True)
    notes = gazetteer(number)[:8000]
    waits["Reading an upload"] = _seconds_until(user, lambda: _upload(user, notes), "status", "ready")
    waits["Importing 20 chats"] = _seconds_until(user, lambda: _import(user, 20), "status", "ready")
    return waits


def _flood(user: User) -> None:
    imported = _import(user, IMPORTED_CHATS)
    _seconds_until(user, lambda: imported, "status", "ready")
    user.post(f"{imported}/learn")
    for _ in range(UPLOADS):
        _upload(user, gazetteer(next(_numbers)))
    _import(user, IMPORTED_CHATS)
    for number in range(MESSAGES):
        path = f"/conversations/{user.chat()}/messages"
        with suppress(httpx.ReadTimeout):  # the reply is written whether or not anybody waits for it
            user.http.post(path, json={"content": f"Tell me a story, number {number}."}, timeout=0.15)


def _upload(user: User, content: bytes) -> str:
    return f"/documents/{_send_file(user, '/documents', f'notes{next(_numbers)}.md', content)}"


def _import(user: User, count: int) -> str:
    chats = [
        {"id": str(number), "messages": [{"role": "user", "content": f"I own a kite with {number} ribbons."}]}
        for number in itertools.islice(_numbers, count)
    ]
    return f"/imports/{_send_file(user, '/imports', 'chats.json', json.dumps(chats).encode())}"


def _send_file(user: User, path: str, name: str, content: bytes) -> int:
    return user.http.post(path, files={"file": (name, content)}).raise_for_status().json()["id"]


def _seconds_until(user: User, start: Callable[[], str], field: str, value: object) -> float:
    began, path = time.monotonic(), start()
    while user.http.get(path).json()[field] != value:
        assert time.monotonic() - began < 600, path
        time.sleep(0.05)
    return time.monotonic() - began


def _sign_in_together(instance: Instance) -> str:
    inside(instance, "seeding", f"add_students({CLASS}, {PASSWORD!r})")
    together = threading.Barrier(CLASS)

    def sign_in(number: int) -> tuple[bool, float]:
        with httpx.Client(base_url=instance.url, timeout=120, trust_env=False) as browser:
            page = browser.get("/chats/", follow_redirects=True)
            csrf = browser.cookies[f"companion_csrf_{instance.config.port}"]
            form = {"username": f"student{number}", "password": PASSWORD, "csrfmiddlewaretoken": csrf}
            together.wait()
            began = time.monotonic()
            return browser.post(page.url, data=form).is_redirect, time.monotonic() - began

    with ThreadPoolExecutor(CLASS) as pool:
        got_in, seconds = zip(*pool.map(sign_in, range(CLASS)), strict=True)
    return f"{sum(got_in)} get in, the last after {max(seconds):.1f} s"
