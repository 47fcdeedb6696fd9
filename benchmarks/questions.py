"""Questions on a real textbook: how soon the first one comes, and a sample to read."""

import random
import time
from argparse import Namespace
from statistics import median

from benchmarks.driving import Figures, User
from benchmarks.textbook import add_textbook
from tests.servers import Instance, wait_for

WANTED, EACH = 40, 5  # questions, in all and on one section


def measure(options: Namespace) -> Figures:
    with Instance() as instance:
        admin = User.admin_of(instance.start())
        _shelf, documents = add_textbook(admin, options.textbook)
        other, new, prepared, lines = admin.another("other"), [], [], []
        for document in random.sample(documents, len(documents)):
            if len(lines) >= WANTED:
                break
            seconds, cards = _take_quiz(admin, document)
            new.append(seconds)
            prepared.append(_take_quiz(other, document)[0])
            lines += [_described(admin, card) for card in cards[: WANTED - len(lines)]]
        sample = instance.folder.with_name("quiz-sample.txt")
        sample.write_text("\n".join(lines), encoding="utf-8")
        yield "The first question of a new document", f"{median(new):.0f} s (median)"
        yield "… where it was prepared", f"{median(prepared):.2f} s (median)"
        yield f"{len(lines)} questions, to be read", str(sample)


def _take_quiz(user: User, document: int) -> tuple[float, list[int]]:
    """The seconds until it had a question, and all its cards."""
    began = time.monotonic()
    path = f"/quizzes/{user.post('/quizzes', document_id=document, count=EACH)['id']}"

    def has(count: int) -> bool:
        quiz = user.http.get(path).json()
        return quiz["done"] >= count or quiz["status"] in ("ready", "failed")

    wait_for(lambda: has(1), "the first question", 1800)
    seconds = time.monotonic() - began
    wait_for(lambda: has(EACH), "the quiz", 1800)
    return seconds, [card["id"] for card in user.http.get(f"{path}/cards").json()["results"]]


def _described(user: User, card_id: int) -> str:
    user.post(f"/cards/{card_id}/answers", text="I do not know.")
    card = user.http.get(f"/cards/{card_id}").json()
    return f"{card['question']} {card['options'] or ''}\n  {card['answer']}\n  > {card['citations'][0]['quote']}"
