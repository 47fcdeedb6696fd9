"""How a classifier's verdicts compare with the labels."""

from collections import Counter
from collections.abc import Sequence

from text.classifier.corpus import Example


def confusion_table(examples: Sequence[Example], verdicts: Sequence[str], labels: Sequence[str]) -> str:
    """A row for each label, which says how its examples were judged."""
    counts = Counter(zip([example.label for example in examples], verdicts, strict=True))
    lines = ["labelled".ljust(12) + "".join(f"judged {label}".rjust(18) for label in labels)]
    for label in labels:
        row = [counts[label, verdict] for verdict in labels]
        total = max(sum(row), 1)
        lines.append(label.ljust(12) + "".join(f"{count} ({count / total:.1%})".rjust(18) for count in row))
    return "\n".join(lines)
