"""Whether a message may be asking for a quiz or a lesson. The chat model reads those that pass."""

from collections.abc import Sequence
from pathlib import Path

from text.classifier import Classifier
from text.classifier.report import Scorer
from text.classifier.verdicts import blended

LEAST_SCORE = 0.3  # low, since a false alarm costs only a short call to the model

classifier = Classifier(Path(__file__).parent, ("none", "lesson"))


def judge(texts: Sequence[str], scores_by_meaning: Scorer | None) -> list[str]:
    return ["lesson" if score >= LEAST_SCORE else "none" for (score,) in blended(classifier, texts, scores_by_meaning)]
