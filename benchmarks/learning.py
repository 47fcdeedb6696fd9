"""What learning costs with the built-in chat model, and what it costs a person who is waiting."""

import time
from argparse import Namespace
from statistics import mean

from benchmarks.driving import Figures, User
from tests.servers import Instance

WARMING_UP = ["I live in Tromsø.", "I have moved to Bergen, and my viva is next Friday."]
WITH_A_FACT = [
    "i row for my college, whats a good warm up",
    "my sister noor is a vet",
    "got my chemistry mock on thursday",
    "always show me the working pls",
]
WITH_NOTHING = ["what is a prime number", "thanks that helped", "solve 2x + 3 = 11", "why is the sky blue"]
QUESTIONS = [f"In one sentence, what is a {thing}?" for thing in ("glacier", "comet", "volcano")]


def measure(options: Namespace) -> Figures:
    with Instance() as instance:
        admin = User.admin_of(instance.start())
        for text in WARMING_UP:
            _seconds_to_learn(admin, text)
        yield "A message with a fact in it", f"{mean(_seconds_to_learn(admin, text) for text in WITH_A_FACT):.1f} s"
        yield "A message with nothing in it", f"{mean(_seconds_to_learn(admin, text) for text in WITH_NOTHING):.1f} s"

        admin.ask("Hello", admin.chat(temporary=True))
        alone = _seconds_for_each_character(admin)
        other = admin.another("other")
        backlog = _start_learning(other, [*WARMING_UP, *WITH_A_FACT] * 5)
        during = _seconds_for_each_character(admin)
        if other.http.get(f"/conversations/{backlog}").json()["distilled"]:
            raise RuntimeError("Learning ended before the replies did.")
        yield "A reply during another user's learning", f"{during / alone - 1:.0%} slower"


def _start_learning(user: User, texts: list[str]) -> int:
    chat = user.chat(messages=[{"role": "user", "content": text} for text in texts])
    user.post(f"/conversations/{chat}/distill")
    return chat


def _seconds_to_learn(user: User, text: str) -> float:
    began = time.monotonic()
    user.settle(_start_learning(user, [text]))
    return time.monotonic() - began


def _seconds_for_each_character(user: User) -> float:
    """Replies are sampled, so their lengths differ."""
    replies = [user.ask(text, user.chat(temporary=True)) for text in QUESTIONS]
    return sum(one.whole for one in replies) / sum(len(one.reply["content"]) for one in replies)
