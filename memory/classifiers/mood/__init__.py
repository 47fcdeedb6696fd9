"""The mood of whoever wrote a message."""

from collections.abc import Sequence
from pathlib import Path

from text.classifier import Classifier, Scorer
from text.classifier.verdicts import Scores, best_of, scores_of

classifier = Classifier(Path(__file__).parent, ("calm", "cheerful", "stressed", "frustrated", "low"))

LEAST_FEELING = 0.55


def verdict(scores: Scores) -> str:
    return best_of(scores) if sum(scores.values()) >= LEAST_FEELING else "calm"


def judge(texts: Sequence[str], scores_by_meaning: Scorer) -> list[str]:
    return [verdict(scores) for scores in scores_of(classifier, texts, scores_by_meaning)]
