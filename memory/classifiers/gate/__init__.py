"""Whether a message says something lasting about its writer's real life."""

from collections.abc import Sequence
from pathlib import Path

from text.classifier import Classifier, Scorer
from text.classifier.verdicts import scores_of

classifier = Classifier(Path(__file__).parent, ("nothing", "personal"))

DOUBTFUL = 0.4  # below this, a message costs no model call
SURE = 0.82  # below this, the chat model is asked whether it is about real life


def with_question(question: str, answer: str) -> str:
    """The form in which the corpus holds an answer to the assistant's question."""
    return f"{question} → {answer}"


def judge(texts: Sequence[str], scores_by_meaning: Scorer) -> list[str]:
    scores = scores_of(classifier, texts, scores_by_meaning)
    return ["personal" if one["personal"] >= DOUBTFUL else "nothing" for one in scores]
