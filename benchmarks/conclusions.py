"""Questions asked again in other words, by someone who asked them before and by someone who did not."""

import json
import re
from argparse import Namespace
from statistics import mean, median

from benchmarks.driving import Figures, User, gazetteer, inside, questions, warm_start
from tests.servers import Instance, wait_for

COUNT = 12
REWORDED = ["In which year did the {} of {} open?", "When was the {} in {} opened?", "What year did the {} at {} open?"]


def measure(options: Namespace) -> Figures:
    facts = re.findall(r"The (\w+) of (\w+) opened in (\d+)", gazetteer().decode())[::7][:COUNT]
    with Instance() as instance:
        admin = User.admin_of(instance.start())
        admin.ingest("gazetteer.md", gazetteer())
        returning = admin.another("returning")
        for place, town, _ in facts:
            returning.ask(f"When did the {place} of {town} open?", chat := returning.chat())
            returning.settle(chat)
        wait_for(lambda: returning.http.get("/conclusions").json()["results"], "conclusions")
        for label, user in [("With conclusions", returning), ("Without", admin.another("new"))]:
            warm_start(instance)  # or the second asker would find the first one's prompts in the prefix cache
            admin.ask(questions(1)[0], admin.chat(temporary=True))
            replies = []
            for number, (place, town, _) in enumerate(facts):
                replies.append(user.ask(REWORDED[number % len(REWORDED)].format(place, town), chat := user.chat()))
                user.settle(chat)
            right = sum(year in one.reply["content"] for one, (*_, year) in zip(replies, facts, strict=True))
            tokens = json.loads(inside(instance, "seeding", f"print_prompt_tokens({len(facts)})"))
            yield (
                label,
                f"{right} of {len(facts)} right; {mean(tokens):.0f} prompt tokens; first word in "
                f"{median(one.first_word for one in replies):.2f} s; "
                f"{sum(bool(one.reply['builds_on']) for one in replies)} built on one",
            )
