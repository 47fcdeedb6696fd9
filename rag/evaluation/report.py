"""Trials side by side, for a person or a program."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import median

from rag.evaluation.scoring import Outcome, shares
from rag.evaluation.trials import Trial


def table(trials: Sequence[Trial]) -> str:
    rows = [["chunking", "search", "correction", *shares([]), "seconds"]]
    for trial in trials:
        seconds = median(outcome.seconds for outcome in trial.outcomes)
        rows.append(
            [
                trial.chunker,
                trial.method,
                trial.correction or "none",
                *map(str, shares(trial.outcomes).values()),
                f"{seconds:.1f}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def misses(trial: Trial) -> str:
    lines = [f"{trial.chunker}, {trial.method}:"]
    for outcome in trial.outcomes:
        if fault := _fault(outcome):
            lines += [f"  {outcome.question.place}, {fault}: {outcome.question.text!r}", f"    {outcome.reply!r}"]
    return "\n".join(lines if len(lines) > 1 else [*lines, "  no misses"])


def as_data(trial: Trial) -> dict[str, object]:
    return {
        "chunker": trial.chunker,
        "method": trial.method,
        "correction": trial.correction,
        "figures": {name: asdict(share) for name, share in shares(trial.outcomes).items()},
        "outcomes": [asdict(outcome) for outcome in trial.outcomes],
    }


def _fault(outcome: Outcome) -> str:
    if not outcome.question.answerable:
        return "" if outcome.refused else "not refused"
    if outcome.refused:
        return "refused"
    if outcome.question.answers and not outcome.right:
        return "wrong answer"
    return "" if outcome.cited else "wrong citation"
