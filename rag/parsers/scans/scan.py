"""What OCR read on one page."""

from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby

from rag.parsers.cleaning import space_between
from rag.parsers.document import Block, Box
from rag.parsers.grid import table_blocks
from rag.parsers.pages.geometry import TICKED, UNTICKED, Rectangle, Run, Table
from rag.parsers.pages.hyphens import join_lines
from rag.parsers.pages.paragraphs import Passage

NO_TEXT = "No text could be read on this page."
LOST_CELLS = "A table on this page was hard to read, so some of its cells may be wrong or missing."
SURE, DOUBTFUL = 75, 60  # Tesseract's confidence, out of 100


@dataclass(frozen=True)
class Found:
    """A word as Tesseract reports it."""

    text: str
    area: tuple[int, int, int, int]  # left, top, right, bottom, in pixels
    confidence: float
    picture: int  # from 0
    paragraph: tuple[str, str]
    line: str


@dataclass
class ScannedTable:
    table: Table  # its columns are in fractions of the page's width
    box: Box
    words: list[tuple[str, Box, float]]  # in the order of the rows, each with its confidence
    has_doubts: bool  # whether a cell was lost or is unsure

    @property
    def confidence(self) -> float:
        return sum(confidence for _, _, confidence in self.words) / len(self.words)


@dataclass(frozen=True)
class ScannedWord:
    text: str
    box: Box
    confidence: float
    paragraph: tuple[str, str]
    line: str


@dataclass
class Scan:
    words: list[ScannedWord] = field(default_factory=list)
    failure: str = ""
    sideways: bool = False
    tables: dict[tuple[str, str], Table] = field(default_factory=dict)  # by the paragraph of their words
    has_lost_cells: bool = False
    turn: int = 0  # quarter turns clockwise that put the picture upright

    @property
    def confidence(self) -> float:
        letters = sum(len(word.text) for word in self.words)
        return sum(word.confidence * len(word.text) for word in self.words) / letters if letters else 0

    @property
    def merit(self) -> float:
        return sum(len(word.text) * (word.confidence - 50) for word in self.words) * (0.5 if self.sideways else 1)

    @property
    def warning(self) -> str:
        if not self.words:
            return f"{NO_TEXT} {self.failure}".strip()
        if self.has_lost_cells:
            return LOST_CELLS
        return "This page was hard to read, so its text may hold mistakes." if self.confidence < DOUBTFUL else ""

    def outside(self, boxes: list[Box]) -> "Scan":
        return replace(self, words=[word for word in self.words if not any(map(word.box.overlaps, boxes))])

    def passages(self, page: Rectangle = (0, 0, 1, 1)) -> list[Passage]:
        """The paragraphs and tables, placed on a page of this size."""
        passages, width, height = [], page[2] - page[0], page[3] - page[1]
        for paragraph, group in groupby(self.words, lambda word: word.paragraph):
            words = list(group)
            box = reduce(Box.joined, (word.box for word in words)).turned(self.turn)
            left, top = page[0] + box.left * width, page[1] + box.top * height
            placed = [Run([], left, top, left + box.width * width, top + box.height * height, 0, 0)]
            if table := self.tables.get(paragraph):
                columns = [(page[0] + start * width, page[0] + end * width) for start, end in table.columns]
                passages.append(Passage([], table=replace(table, columns=columns), placed=placed))
            elif any(word.text in (TICKED, UNTICKED) for word in words):
                passages += [Passage([line], placed=placed) for line in _lines_of(words)]
            else:
                passages.append(Passage(_lines_of(words), placed=placed))
        return passages

    def blocks(self) -> list[Block]:
        blocks = []
        for passage in self.passages():
            blocks += (
                table_blocks(passage.table.rows) if passage.table else [Block("paragraph", join_lines(passage.lines))]
            )
        return blocks

    def boxes_in(self, part: Box) -> int:
        """How many tick boxes a part of the upright page holds."""
        return sum(
            word.text in (TICKED, UNTICKED) and _holds_middle(part, word.box.turned(self.turn)) for word in self.words
        )

    def add_table(self, found: ScannedTable) -> None:
        """Put a table in the place of what was read there as running text."""
        key = "table", str(len(self.tables))
        self.words = [word for word in self.words if not _holds_middle(found.box, word.box.turned(self.turn))]
        at = self._first_below(found.box)
        self.words[at:at] = [
            ScannedWord(text, box.turned(-self.turn), sure, key, "") for text, box, sure in found.words
        ]
        self.tables[key] = found.table
        self.has_lost_cells |= found.has_doubts

    def add_word(self, text: str, box: Box, confidence: float) -> None:
        """Put it beside the nearest word of its line, or on a line of its own. Its box is on the upright page."""
        places = [word.box.turned(self.turn) for word in self.words]
        level = Box(0, box.top + 0.4 * box.height, 1, 0.2 * box.height)
        line = [
            at
            for at, place in enumerate(places)
            if level.overlaps(place) and self.words[at].paragraph not in self.tables
        ]
        word = ScannedWord(text, box.turned(-self.turn), confidence, ("added", str(len(self.words))), "")
        if not line:
            self.words.insert(self._first_below(box), word)
            return
        at = min(line, key=lambda at: box.joined(places[at]).width - places[at].width)
        word = replace(word, paragraph=self.words[at].paragraph, line=self.words[at].line)
        self.words.insert(at + 1 if places[at].left < box.left else at, word)

    def _first_below(self, box: Box) -> int:
        """Where the first line starts that is below it, and not in a column further left."""
        for at, word in enumerate(self.words):
            place, last = word.box.turned(self.turn), self.words[at - 1]
            starts_line = not at or (word.paragraph, word.line) != (last.paragraph, last.line)
            if starts_line and place.top > box.top and place.left > box.left - 0.4:
                return at
        return len(self.words)


def _holds_middle(box: Box, other: Box) -> bool:
    return box.overlaps(Box(other.left + other.width / 2, other.top + other.height / 2, 1e-6, 1e-6))


def _lines_of(words: list[ScannedWord]) -> list[str]:
    lines = []
    for _, line in groupby(words, lambda word: word.line):
        text = ""
        for word in line:
            text += space_between(text, word.text) + word.text
        lines.append(text.strip())
    return lines
