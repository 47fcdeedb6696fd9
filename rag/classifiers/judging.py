"""Turns a classifier's scores into a label."""

from collections.abc import Sequence

from inference.encoders import Vectors
from text.classifier import Classifier
from text.classifier.report import Scorer

SHARE_OF_SPELLING = 0.25  # in a score; the rest is meaning
LEAST_SCORE = 0.4
HIGHER_BARS = {"chat": 0.6, "remark": 0.5}  # these leave out passages or a label, so they must be surer


def labels_of(classifier: Classifier, texts: Sequence[str], scores_by_meaning: Scorer | None) -> list[str]:
    """In doubt, a text gets the default label, which is the harmless one."""
    scores = classifier.scores_by_spelling(texts)
    if scores_by_meaning:
        scores = SHARE_OF_SPELLING * scores + (1 - SHARE_OF_SPELLING) * scores_by_meaning(texts)
    return [_label(classifier.labels, row) for row in scores]


def _label(labels: Sequence[str], scores: Vectors) -> str:
    default, *others = labels
    best, for_default = others[scores.argmax()], 1 - scores.sum()
    return best if scores.max() >= max(HIGHER_BARS.get(best, LEAST_SCORE), for_default) else default
