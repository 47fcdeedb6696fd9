"""A real textbook's own questions, answered with the book in the library and without it."""

import json
import re
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.driving import Figures, User
from tests.servers import Instance, wait_for


def measure(options: Namespace) -> Figures:
    lines = (options.textbook / "questions.jsonl").read_text().splitlines()
    asked = [one for one in map(json.loads, lines) if one["type"] == "multiple_choice" and "____" in one["question"]]
    with Instance() as instance:
        admin = User.admin_of(instance.start())
        collection, _documents = add_textbook(admin, options.textbook)
        for label, collections in [("The book's questions, with the library", [collection]), ("… without it", [])]:
            with ThreadPoolExecutor(4) as pool:
                right = sum(pool.map(partial(_answers_rightly, admin, collections), asked))
            yield label, f"{right} of {len(asked)}"


def add_textbook(admin: User, folder: Path) -> tuple[int, list[int]]:
    """The ids of its collection, and of its sections."""
    collection = admin.post("/collections", name="Textbook")["id"]
    added = [
        admin.http.post(f"/collections/{collection}/documents", files={"file": (path.name, path.read_bytes())}).json()
        for path in sorted((folder / "sections").iterdir())
    ]
    for document in added:
        wait_for(partial(_is_read, admin, document["id"]), document["name"], 1800)
    return collection, [document["id"] for document in added]


def _is_read(user: User, document: int) -> bool:
    return user.http.get(f"/documents/{document}").json()["status"] == "ready"


def _answers_rightly(user: User, collections: list[int], question: dict[str, Any]) -> bool:
    """Right if the key is the first option that the reply names."""
    text = f"{question['question']} Which is it: {'; '.join(question['options'])}? Answer in a few words."
    reply = user.ask(text, user.chat(temporary=True, collections=collections)).reply["content"]
    named = [
        (found.start(), -len(option), option)
        for option in question["options"]
        if (found := re.search(rf"\b{re.escape(option.rstrip('.'))}\b", reply, re.IGNORECASE))
    ]
    return bool(named) and min(named)[2] == question["answer_text"]
