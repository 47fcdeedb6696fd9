"""Whether a text gives away a secret, or a private matter that waits for consent."""

from collections.abc import Sequence
from pathlib import Path

from text.classifier import Classifier, Scorer
from text.classifier.verdicts import Scores, best_of, scores_of

TOPICS = ("health", "sexuality", "religion", "politics", "origin", "legal", "finances")

classifier = Classifier(Path(__file__).parent, ("none", "secret", *TOPICS))

SECRET = 0.48
PRIVATE = 0.5
# Between these and certainty, learning asks the chat model for a second look.
MAY_BE_SECRET = 0.22
MAY_BE_PRIVATE, SURELY_PRIVATE = 0.25, 0.65


def is_secret(scores: Scores) -> bool:
    return scores["secret"] >= SECRET


def privateness(scores: Scores) -> float:
    return sum(scores[topic] for topic in TOPICS)


def topic_of(scores: Scores, least: float = PRIVATE) -> str:
    """Empty where it is no private matter."""
    return best_of(scores, TOPICS) if privateness(scores) >= least else ""


def judge(texts: Sequence[str], scores_by_meaning: Scorer) -> list[str]:
    scores = scores_of(classifier, texts, scores_by_meaning)
    return ["secret" if is_secret(one) else topic_of(one) or "none" for one in scores]
