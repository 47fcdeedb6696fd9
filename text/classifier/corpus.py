"""A folder of labelled examples.

Each .txt file holds one example a line. A line such as `[none]` labels those below it, and `#` starts a comment line.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HELD_OUT_ONE_IN = 8
_HEADING = re.compile(r"\[(\w+)\]")


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    source: str  # the file's name, without its ending

    @property
    def is_held_out(self) -> bool:
        """Decided by the text alone, so that adding examples moves no other across the line."""
        return zlib.crc32(self.text.casefold().encode()) % HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class Corpus:
    training: list[Example]
    held_out: list[Example]

    @property
    def digest(self) -> str:
        """Changes whenever training would see something else."""
        lines = [f"{example.label} {example.text}" for example in self.training]
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def read_corpus(folder: Path, labels: Sequence[str]) -> Corpus:
    """Raises ValueError, naming the line, for an example that has no known label or that comes twice."""
    examples: list[Example] = []
    places: dict[str, str] = {}
    for path in sorted(folder.glob("*.txt")):
        for place, example in _read_file(path, labels):
            first_place = places.setdefault(example.text.casefold(), place)
            if first_place != place:
                raise ValueError(f"{place} repeats the example at {first_place}.")
            examples.append(example)
    if not examples:
        raise ValueError(f"{folder} holds no examples.")
    return Corpus(
        training=[example for example in examples if not example.is_held_out],
        held_out=[example for example in examples if example.is_held_out],
    )


def _read_file(path: Path, labels: Sequence[str]) -> Iterator[tuple[str, Example]]:
    label = ""
    for number, raw_line in enumerate(path.read_text("utf-8").splitlines(), 1):
        line = raw_line.strip()
        place = f"{path.name}:{number}"
        if not line or line.startswith("#"):
            continue
        if heading := _HEADING.fullmatch(line):
            label = heading[1]
            if label not in labels:
                raise ValueError(f"{place} has the label “{label}”, which is not one of {', '.join(labels)}.")
        elif not label:
            raise ValueError(f"{place} has no label above it, such as [{labels[0]}].")
        else:
            yield place, Example(line, label, path.stem)
