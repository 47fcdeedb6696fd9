"""From lines to paragraphs and headings, without the running headers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

from rag.parsers.cleaning import LIST_ITEM
from rag.parsers.document import Block
from rag.parsers.grid import table_blocks
from rag.parsers.pages.geometry import BOX_SIGNS, RIGHT_TO_LEFT, Run, Table
from rag.parsers.pages.hyphens import join_lines, vocabulary_of

_SENTENCE_END = re.compile(r"[.!?:。！？؟][\"”’)]?$")
_NUMBERED = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s")
_PAGE_NUMBER = re.compile(r"\W*(page\s*)?(\d{1,4}|[ivx]{1,5})(\s*(of|/)\s*\d+)?\W*", re.I)


@dataclass
class Passage:
    """A paragraph or a table, before it is known what is usual in its document."""

    lines: list[str]
    size: float = 0  # 0 where it is not known
    bold: bool = False
    in_margin: bool = False
    table: Table | None = None
    placed: list[Run] = field(default_factory=list)  # its lines, or the table as a whole


def passages_of(lines: list[Run], in_margin: bool = False) -> Iterator[Passage]:
    steps = [(b.bottom - a.bottom) / b.size for a, b in pairwise(lines) if 0.8 < (b.bottom - a.bottom) / b.size < 2.8]
    spacing = median_low(steps) if len(steps) > 3 else 1.3
    group: list[tuple[Run, str]] = []
    for line in lines:
        text = "" if line.table else line.text
        if group and (line.table or not _continues(group, line, text, spacing)):
            yield _passage(group, in_margin)
            group = []
        if line.table:
            yield Passage([], table=line.table, placed=[line])
        else:
            group.append((line, text))
    if group:
        yield _passage(group, in_margin)


def _is_bold(line: Run) -> bool:
    return line.words[0].bold and all(word.bold for word in line.words if len(word.text) > 2)


def _passage(group: list[tuple[Run, str]], in_margin: bool) -> Passage:
    size = round(2 * group[0][0].size) / 2
    lines = [line for line, _ in group]
    is_bold = all(_is_bold(line) and not _has_entry(line) for line in lines)
    return Passage([text for _, text in group], size, is_bold, in_margin, placed=lines)


def _has_entry(line: Run) -> bool:
    return any(map(attrgetter("is_entry"), line.words))


def _continues(group: list[tuple[Run, str]], line: Run, text: str, spacing: float) -> bool:
    above, before = group[-1]
    step = (line.bottom - above.bottom) / line.size
    runs_on = text[0].islower() and not _SENTENCE_END.search(before)
    if text[0] in BOX_SIGNS or text[0] == "✓" or (not runs_on and (_has_entry(above) or _has_entry(line))):
        return False
    if abs(above.size - line.size) > 0.12 * line.size:
        return runs_on and 0 < step < 1.5
    if LIST_ITEM.match(text) and (not text[0].isalnum() or step > 0) and not before.endswith(("-", ",")):
        return False
    if step < 0:  # the top of the next column
        return runs_on
    if step > max(1.2 * spacing, 1.35) and not (runs_on and step < 2.6):
        return False
    if runs_on:
        return True
    if _is_bold(above) != _is_bold(line):
        return False
    if RIGHT_TO_LEFT.search(text):
        room = above.left - min(line.left, group[0][0].left)
        indent = above.right - line.right
    else:
        room = max(line.right, group[0][0].right) - above.right
        indent = line.left - above.left
    if _SENTENCE_END.search(before):
        return room < 4 * line.size and indent < 0.7 * line.size
    centred = abs(above.left + above.right - line.left - line.right) < line.size
    return room < 10 * line.size or centred


def blocks_of(pages: list[list[Passage]]) -> list[list[Block]]:
    everything = [passage for page in pages for passage in page]
    vocabulary = vocabulary_of(line for passage in everything for line in passage.lines)
    weights: Counter[float] = Counter()
    for passage in everything:
        weights[passage.size] += sum(map(len, passage.lines)) if passage.size else 0
    body = max(weights, key=lambda size: weights[size], default=0)
    pages = list(_without_running_headers(pages, body))
    sizes = sorted({p.size for page in pages for p in page if _is_heading(p, body)}, reverse=True)

    def blocks(passage: Passage) -> list[Block]:
        if passage.table:
            return table_blocks(passage.table.rows)
        text = join_lines(passage.lines, vocabulary)
        if not _is_heading(passage, body):
            return [Block("paragraph", text)]
        level = min(sizes.index(passage.size) + 1, 5)
        number = _NUMBERED.match(text)
        if passage.size < 1.12 * body:
            level = max(level, 2) + (number[1].count(".") if number else 1)
        return [Block("heading", text, level)]

    return [[block for passage in page for block in blocks(passage)] for page in pages]


def _is_heading(passage: Passage, body: float) -> bool:
    if not (passage.size >= 1.12 * body > 0 or (passage.bold and passage.size >= 0.95 * body)):
        return False
    text = " ".join(passage.lines)
    if len(passage.lines) > 3 or len(text) > 160 or text.endswith((".", ",", ";", "。")) or text[0] in "•◦▪●–-":
        return False
    return not text[0].islower() and sum(map(str.isalpha, text)) >= max(2, 0.5 * len(text))


def _without_running_headers(pages: list[list[Passage]], body: float) -> Iterable[list[Passage]]:
    """What the margins repeat is kept once, and page numbers not at all."""

    def pattern(passage: Passage) -> str:
        is_candidate = passage.in_margin and passage.size < 1.12 * body
        return (
            re.sub(r"^\d+\b|\b\d+(\s*(of|/)\s*\d+)?\W*$", "", " ".join(passage.lines)).strip() if is_candidate else ""
        )

    counts = Counter(text for page in pages for text in set(map(pattern, page)) if text)
    seen: set[object] = set()
    for page in pages:
        kept = []
        for passage in page:
            is_number = passage.in_margin and len(pages) > 1 and _PAGE_NUMBER.fullmatch(" ".join(passage.lines))
            text = pattern(passage)
            is_repeated = text in seen and counts[text] >= min(3, len(pages))
            if not is_number and not is_repeated:
                kept.append(passage)
        seen.update(map(pattern, page))
        yield kept
