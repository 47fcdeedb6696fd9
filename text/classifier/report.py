"""How a classifier's verdicts compare with the labels."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from inference.encoders import Embedder, Vectors
from text.classifier.classifier import Classifier
from text.classifier.corpus import Example

Scorer = Callable[[Sequence[str]], Vectors]
Judge = Callable[[Sequence[str], Scorer | None], Sequence[str]]  # gives each text a label, from its scores by meaning


def held_out_report(classifier: Classifier, embedder: Embedder, judge: Judge | None, *, with_mistakes: bool) -> str:
    """Without a judge, each example gets its likeliest label."""

    def by_meaning(passages: Sequence[str]) -> Vectors:
        return classifier.scores_by_meaning(passages, embedder)

    corpus = classifier.corpus()
    texts = [example.text for example in corpus.held_out]
    verdicts = judge(texts, by_meaning) if judge else _likeliest(by_meaning(texts), classifier.labels)
    lines = [
        f"Trained on {len(corpus.training)} examples, and scored on {len(texts)} others:",
        confusion_table(corpus.held_out, verdicts, classifier.labels),
    ]
    if with_mistakes:
        for example, verdict in zip(corpus.held_out, verdicts, strict=True):
            if verdict != example.label:
                lines.append(f"{example.label}, judged {verdict}: {example.text}")
    return "\n".join(lines)


def _likeliest(scores: Vectors, labels: Sequence[str]) -> list[str]:
    with_default = np.column_stack([1 - scores.sum(axis=1), scores])
    return [labels[column] for column in with_default.argmax(axis=1)]


def confusion_table(examples: Sequence[Example], verdicts: Sequence[str], labels: Sequence[str]) -> str:
    """A row for each label, which says how its examples were judged."""
    counts = Counter(zip([example.label for example in examples], verdicts, strict=True))
    width = max(18, max(map(len, labels)) + 9)
    lines = ["labelled".ljust(16) + "".join(f"judged {label}".rjust(width) for label in labels)]
    for label in labels:
        row = [counts[label, verdict] for verdict in labels]
        total = max(sum(row), 1)
        lines.append(label.ljust(16) + "".join(f"{count} ({count / total:.1%})".rjust(width) for count in row))
    return "\n".join(lines)
