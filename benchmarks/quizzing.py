"""Looks at the tutor's questions. These run inside an installation, through `companion shell`."""

import csv
import random
from itertools import cycle
from pathlib import Path

from companion.tutor.preparing import prepare

from companion.tutor import quizzes
from companion.tutor.models import Attempt, Question
from rag.models import Document

MODEL_LABELLED_ANSWERS = Path(__file__).with_name("marking.csv")


def print_sample(count: int) -> None:
    prepare(Document.objects.all(), 600)
    chance, kinds = random.Random(0), cycle(["choice", "gap", "choice", "short"])
    for number, question in enumerate(chance.sample(list(Question.objects.order_by("quote")), count), 1):
        attempt = quizzes.posed(question, next(kinds), chance)
        asked = f"What is meant by {question.key}?" if attempt.kind == "short" else question.clue
        print(
            f"{number}. {asked} {attempt.options or ''} Key: {question.definition if attempt.kind == 'short' else question.key}"
        )


def print_marking() -> None:
    with MODEL_LABELLED_ANSWERS.open() as file:
        rows = list(csv.DictReader(file))
    missed = []
    for row in rows:
        question = Question.objects.filter(key__iexact=row["key"]).latest("definition")
        if quizzes.is_right(Attempt(question=question, kind=row["kind"]), row["answer"]) != (row["label"] != "wrong"):
            missed.append(row["answer"])
    print(f"{len(rows) - len(missed)} of {len(rows)}; not with: {'; '.join(missed)}")
