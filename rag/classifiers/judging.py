"""Turns a classifier's scores into a label."""

from collections.abc import Sequence

from inference.encoders import Vectors
from text.classifier import Classifier
from text.classifier.report import Scorer

SHARE_OF_SPELLING = 0.25  # in a score; the rest is meaning
LEAST_SCORE = 0.4


def labels_of(classifier: Classifier, texts: Sequence[str], scores_by_meaning: Scorer | None) -> list[str]:
    """In doubt, a text gets the default label, which is the harmless one."""
    scores = classifier.scores_by_spelling(texts)
    if scores_by_meaning:
        scores = SHARE_OF_SPELLING * scores + (1 - SHARE_OF_SPELLING) * scores_by_meaning(texts)
    default, *others = classifier.labels
    return [others[row.argmax()] if _is_clear(row) else default for row in scores]


def _is_clear(scores: Vectors) -> bool:
    for_default = 1 - scores.sum()
    return bool(scores.max() >= max(LEAST_SCORE, for_default))
