"""Turns a classifier's scores into a label."""

from collections.abc import Sequence

from text.classifier import Classifier
from text.classifier.report import Scorer

SHARE_OF_SPELLING = 0.35  # in a score; the rest is meaning
LEAST_SCORE = 0.5  # below it a text gets the default label, which is the harmless one


def labels_of(classifier: Classifier, texts: Sequence[str], scores_by_meaning: Scorer | None) -> list[str]:
    scores = classifier.scores_by_spelling(texts)
    if scores_by_meaning:
        scores = SHARE_OF_SPELLING * scores + (1 - SHARE_OF_SPELLING) * scores_by_meaning(texts)
    default, *others = classifier.labels
    return [others[row.argmax()] if row.max() >= LEAST_SCORE else default for row in scores]
