"""Words and lines. Coordinates are turned so that the text is upright, with y growing downwards."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median_low
from typing import TypeVar

from rag.parsers.cleaning import space_between

Span = tuple[float, float]  # left, right
Rectangle = tuple[float, float, float, float]  # left, top, right, bottom
RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u08c9\ufb1d-\ufdff\ufe70-\ufefc]")
TICKED, UNTICKED = "☒", "☐"
BOX_SIGNS = frozenset("☐□◻❏❐❑❒▢☒☑⊠⌧🗹🗷■")
_LEFT = attrgetter("left")
_RIGHT = attrgetter("right")
_SIZE = attrgetter("size")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float = 0
    bold: bool = False
    turn: int = 0  # quarter turns anticlockwise in which it is written
    drawn: int = 0  # its place in the order in which the page is drawn
    is_entry: bool = False  # filled in or ticked
    is_attached: bool = False  # it goes with the word before, however far off that is


@dataclass(slots=True)
class Table:
    rows: list[list[str]]
    columns: list[Span]
    is_ruled: bool = False
    has_bold_header: bool = False

    @property
    def from_header(self) -> list[list[str]]:
        """The rows without the titles above the header."""
        return self.rows[next((at for at, row in enumerate(self.rows) if sum(map(bool, row)) > 1), 0) :]


@dataclass(slots=True)
class Run:
    """Words side by side, or a whole table that is already read."""

    words: list[Word]
    left: float
    top: float
    right: float
    bottom: float
    size: float
    drawn: int
    table: Table | None = None

    @classmethod
    def of(cls, words: list[Word]) -> "Run":
        if len(words) == 1:
            [word] = words
            return cls(words, word.left, word.top, word.right, word.bottom, word.size, word.drawn)
        printed = [word for word in words if not word.is_entry] or words
        main = sorted(printed, key=_SIZE)[len(printed) // 2]
        left = min(map(_LEFT, words))
        right = max(map(_RIGHT, words))
        return cls(words, left, main.top, right, main.bottom, main.size, words[0].drawn)

    @property
    def text(self) -> str:
        return join_words(self.words)


class WordIndex:
    """Finds words by the height of their middles."""

    def __init__(self, words: Iterable[Word]) -> None:
        self.words = sorted(words, key=lambda word: word.top + word.bottom)
        self.middles = [(word.top + word.bottom) / 2 for word in self.words]

    def between(self, top: float, bottom: float) -> list[Word]:
        return self.words[bisect(self.middles, top) : bisect(self.middles, bottom)]

    def beside(self, word: Word) -> list[Word]:
        """Its line across the whole page, from the left."""
        near = self.between(word.top - word.size, word.bottom + word.size)
        return sorted((other for other in near if side_by_side(word, other)), key=_LEFT)


Placed = TypeVar("Placed", Word, Run)


def upright(left: float, bottom: float, right: float, top: float, turn: int) -> Rectangle:
    """From the PDF's own coordinates."""
    if turn == 0:
        return left, -top, right, -bottom
    if turn == 1:
        return bottom, left, top, right
    return (-right, bottom, -left, top) if turn == 2 else (-top, -right, -bottom, -left)


def side_by_side(one: Word | Run, other: Word | Run) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.4 * min(one.bottom - one.top, other.bottom - other.top)


def rows_of(items: Iterable[Placed]) -> list[list[Placed]]:
    """Those that share a line, from the top down and each from the left."""
    rows: list[list[Placed]] = []
    tallest = None
    for item in sorted(items, key=lambda item: item.top + item.bottom):
        if tallest and side_by_side(tallest, item):
            rows[-1].append(item)
            tallest = item if item.size > tallest.size else tallest
        else:
            rows.append([item])
            tallest = item
    return [sorted(row, key=lambda item: item.left) for row in rows]


def runs_of(words: Iterable[Word]) -> list[Run]:
    """Join words that are drawn one after another and stand close together."""
    groups: list[list[Word]] = []
    last = None
    for word in words:
        if last and (word.is_attached or _is_close(last, word)):
            groups[-1].append(word)
        else:
            groups.append([word])
        last = word
    return [Run.of(group) for group in groups]


def _is_close(last: Word, word: Word) -> bool:
    if word.top == last.top and 0 <= word.left - last.right < 0.8 * word.size:  # the usual case, told quickly
        return True
    reach = 0.8 * max(word.size, last.size)
    return word.left - last.right < reach > last.left - word.right and side_by_side(last, word)


def usual_size(runs: Sequence[Run]) -> float:
    return median_low(run.size for run in runs)


def is_right_to_left(text: str) -> bool:
    count = len(RIGHT_TO_LEFT.findall(text))
    return count > 0 and 3 * count > sum(map(str.isalpha, text))


def line_of(runs: Sequence[Run]) -> Run:
    """One line from the runs of a row, with its words in the order in which they are read."""
    line = runs[0] if len(runs) == 1 else Run.of([word for run in runs for word in run.words])
    text = "".join(word.text for word in line.words)
    if RIGHT_TO_LEFT.search(text):
        line.words = _logical_order(sorted(line.words, key=lambda word: word.left), is_right_to_left(text))
    return line


def _logical_order(words: list[Word], from_right: bool) -> list[Word]:
    """Stretches in the other direction than the line's keep their own order."""
    ordered: list[Word] = []
    start = None
    for word in reversed(words) if from_right else words:
        if any(map(str.isalpha, word.text)) and bool(RIGHT_TO_LEFT.search(word.text)) != from_right:
            start = len(ordered) if start is None else start
            ordered.insert(start, word)
        else:
            start = None
            ordered.append(word)
    return ordered


def join_words(words: Sequence[Word]) -> str:
    parts, last = [], None
    for word in words:
        if last and word.text.isascii() and word.left - last.right > 0.1 * word.size and not last.is_entry:
            parts.append(" ")  # the usual case, told quickly
        elif last:
            gap = max(word.left - last.right, last.left - word.right) / (word.size or 1)
            is_apart = abs(gap) > 0.6 or word.is_entry or (last.is_entry and word.text[0] not in ",.;")
            if is_apart or (gap > 0.08 and space_between(last.text, word.text)):
                parts.append(" ")
        parts.append(word.text)
        last = word
    return "".join(parts)
