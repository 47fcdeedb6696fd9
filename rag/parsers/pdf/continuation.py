"""Give each part of a table that runs over pages its header."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from rag.parsers.cleaning import letters_of
from rag.parsers.pages.geometry import Rectangle, Run, Span, Table, runs_of
from rag.parsers.pages.paragraphs import Passage

_CONTINUED = re.compile(r"\b(continu|cont['’]?d|cont\.|fortsetzung|suite\b|vervolg|segue\b)|续|続|продолжение", re.I)
_YEAR = re.compile(r"(19|20)\d\d")
_SLACK = 0.012  # of the page's width
_MARGIN = 0.1  # of the page's height


@dataclass
class _OpenTable:
    """The table with which a page ended."""

    table: Table
    width: float  # of its page
    fills_page: bool


class Continuation:
    """For one document, whose pages it is given in order."""

    def __init__(self) -> None:
        self.last: _OpenTable | None = None

    def follow(self, passages: list[Passage], page: Rectangle) -> None:
        """Changes the passages in place."""
        body = [passage for passage in passages if not _is_furniture(passage, page)]
        if self.last and body and (rest := _carry_on(self.last, body, page[2] - page[0])):
            passages.insert(next(at for at, passage in enumerate(passages) if passage is body[0]), rest)
            passages[:] = [passage for passage in passages if passage.lines or passage.table]
        body = [passage for passage in passages if not _is_furniture(passage, page)]
        while len(body) > 1 and not body[-1].table and _is_note(body[-1], page):
            body.pop()
        self.last = None
        if body and (table := body[-1].table) and _has_header(table):
            bottom = max((line.bottom for line in body[-1].placed), default=page[1])
            self.last = _OpenTable(table, page[2] - page[0], bottom > page[1] + 0.7 * (page[3] - page[1]))
        for passage in passages:
            passage.placed = []  # a long document cannot keep the place of every word


def _carry_on(last: _OpenTable, body: list[Passage], width: float) -> Passage | None:
    """The rest of the table, if the page starts with it. Its rows are taken out of the passages that held them."""
    first, header = body[0], last.table.from_header[0]
    columns = [(left * width / last.width, right * width / last.width) for left, right in last.table.columns]
    model = replace(last.table, columns=columns)
    if first.table:
        rows = _in_columns(first.table, model, _SLACK * width)
        lines = first.placed
    else:
        lines = [line for passage in body for line in passage.placed] if last.fills_page else []
        rows = list(takewhile(bool, (_leftover_row(line, model, _SLACK * width) for line in lines)))
        lines = lines[: len(rows)]
    if not rows:
        return None
    if letters_of("".join(rows[0])) == letters_of("".join(header)):
        rows = rows[1:]
    elif not _goes_on(rows, first.table.has_bold_header if first.table else first.bold, last):
        return None
    taken = set(map(id, lines))
    for passage in body:
        if count := sum(id(line) in taken for line in passage.placed):
            passage.lines, passage.placed, passage.table = passage.lines[count:], passage.placed[count:], None
    return Passage([], table=replace(model, rows=[header, *rows]), placed=lines)


def _is_furniture(passage: Passage, page: Rectangle) -> bool:
    """Running headers, page numbers, and lines that say that a table goes on."""
    if passage.table:
        return False
    if not passage.placed or (
        len(passage.lines) == 1 and len(passage.lines[0]) < 90 and _CONTINUED.search(passage.lines[0])
    ):
        return True
    margin = _MARGIN * (page[3] - page[1])
    is_high = passage.placed[-1].bottom < page[1] + 0.6 * margin and len(runs_of(passage.placed[0].words)) < 3
    return passage.in_margin or is_high


def _is_note(passage: Passage, page: Rectangle) -> bool:
    return passage.placed[0].top > page[3] - _MARGIN * (page[3] - page[1])


def _kind(cell: str) -> str:
    if _YEAR.fullmatch(cell):
        return "year"
    return "figure" if sum(map(str.isdigit, cell)) >= max(1, sum(map(str.isalpha, cell)) - 2) else "words"


def _misfits(row: list[str], body: list[list[str]]) -> list[bool]:
    """For each column of figures, whether the row has something else there."""
    misfits = []
    for column, cell in enumerate(row):
        kinds = [_kind(other[column]) for other in body if other[column]]
        if cell and 2 * kinds.count("words") < len(kinds):
            is_usual = 4 * kinds.count(_kind(cell)) > len(kinds)
            misfits.append(not is_usual and _kind(cell) != "figure")
    return misfits


def _has_header(table: Table) -> bool:
    header, *body = table.from_header
    if table.has_bold_header:
        return True
    if misfits := _misfits(header, body):
        return any(misfits)
    return (table.is_ruled or len(header) > 2) and all(header[1:]) and not header[0].endswith(":")


def _goes_on(rows: list[list[str]], starts_bold: bool, last: _OpenTable) -> bool:
    """Whether the first row is more of the last table, and not the header of a new one."""
    if starts_bold:
        return False
    if misfits := _misfits(rows[0], last.table.from_header[1:]):
        return 2 * sum(misfits) < len(misfits) and (last.fills_page or last.table.is_ruled)
    return last.fills_page and not any(_misfits(rows[0], rows[1:]))


def _in_columns(table: Table, model: Table, slack: float) -> list[list[str]]:
    """Its rows in the model's columns, some of which may be empty on this page. No rows if they do not fit."""
    columns = model.columns
    shifts = [0.0]
    if len(table.columns) == len(columns):  # facing pages have different margins
        shifts.append(table.columns[0][0] - columns[0][0])
    for shift in shifts:
        spans = [(left - shift, right - shift) for left, right in table.columns]
        if places := _places(spans, columns, slack, table.is_ruled and model.is_ruled):
            return [_spread(row, places, len(columns)) for row in table.rows]
    return []


def _leftover_row(line: Run, model: Table, slack: float) -> list[str]:
    """A row or two are too few to be seen as a table by themselves."""
    cells = [] if line.table else runs_of(line.words)
    places = _places([(cell.left, cell.right) for cell in cells], model.columns, slack, False, model.is_ruled)
    if len(places) < max(2, len(model.columns) / 2):
        return []
    return _spread([cell.text for cell in cells], places, len(model.columns))


def _places(spans: list[Span], columns: list[Span], slack: float, is_exact: bool, is_within: bool = False) -> list[int]:
    """The column of each span, if each has one of its own."""

    def fits(span: Span, column: Span) -> bool:
        left, right = span[0] - column[0], span[1] - column[1]
        if is_exact:
            return max(abs(left), abs(right)) < slack
        is_inside = left > -slack and right < slack
        return is_inside or (not is_within and min(abs(left), abs(right), abs(left + right) / 2) < slack)

    places = [next((at for at, column in enumerate(columns) if fits(span, column)), -1) for span in spans]
    return places if -1 not in places and len(set(places)) == len(places) else []


def _spread(cells: list[str], places: list[int], width: int) -> list[str]:
    by_place = dict(zip(places, cells, strict=True))
    return [by_place.get(column, "") for column in range(width)]
