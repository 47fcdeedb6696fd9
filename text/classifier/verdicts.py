"""Turns a classifier's scores into a label."""

from collections.abc import Mapping, Sequence

from inference.encoders import Vectors
from text.classifier.classifier import Classifier
from text.classifier.report import Scorer

SHARE_OF_SPELLING = 0.25  # in a score; the rest is meaning

Scores = Mapping[str, float]  # of one text, for each label but the default


def blended(classifier: Classifier, texts: Sequence[str], scores_by_meaning: Scorer | None) -> Vectors:
    by_spelling = classifier.scores_by_spelling(texts)
    if scores_by_meaning is None:
        return by_spelling
    return SHARE_OF_SPELLING * by_spelling + (1 - SHARE_OF_SPELLING) * scores_by_meaning(texts)


def scores_of(classifier: Classifier, texts: Sequence[str], scores_by_meaning: Scorer | None) -> list[Scores]:
    rows = blended(classifier, texts, scores_by_meaning).tolist()
    return [dict(zip(classifier.labels[1:], row, strict=True)) for row in rows]


def best_of(scores: Scores, labels: Sequence[str] = ()) -> str:
    return max(labels or scores, key=lambda label: scores[label])
