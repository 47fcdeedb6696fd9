"""Rows of cells as table blocks: the header first, and every row with all its cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rag.parsers.document import Block

CELL_BREAK = " | "
# A number, a date or a time, with a currency or a unit.
_FIGURE = re.compile(r"[-−+(]?([A-Z]{3} |[A-Z]{0,2}[^\w\s] ?)?[-−]?\d[\d.,:/'’ -]*+(E[-+]\d+)?\D{0,5}")
_YEAR = re.compile(r"(19|20)\d\d")
_NO_VALUE = re.compile(r"\W*|n/?a|tb[acd]|none|null|nan|unknown", re.I)
_LONGEST_REPEATED = 500  # a longer text in a merged cell is no label, and is given once
_MOST_HEADER_ROWS = 4
_MOST_PREAMBLE_ROWS = 20

Row = list[str]


class Merged(str):
    """The text of a merged cell. One and the same object stands in every place that the cell covers."""


@dataclass(frozen=True)
class Cell:
    """A cell as documents store it: once, with the number of columns and rows that it covers."""

    blocks: list[Block]
    columns: int = 1
    rows: int = 1


def table_blocks(rows: Iterable[Iterable[str]], *, starts_with_header: bool = False) -> list[Block]:
    """A table without its empty rows and columns. Titles above it and notes below it become paragraphs."""
    grid = [[cell if isinstance(cell, Merged) else _tidy(cell) for cell in row] for row in rows]
    start = 0 if starts_with_header else _header_place(grid)
    end = _end_of_rows(grid, start)
    return [*_paragraphs(grid[:start]), *_table(grid[start:end]), *_paragraphs(grid[end:])]


def _tidy(cell: str) -> str:
    return " ".join(cell.split()).replace("|", "¦")


def _continues(row: Row, column: int) -> bool:
    return column > 0 and isinstance(row[column], Merged) and row[column] is row[column - 1]


def _filled(row: Row) -> list[int]:
    """The columns in which a cell with text begins."""
    return [column for column, cell in enumerate(row) if cell.strip() and not _continues(row, column)]


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def _is_labels(row: Row) -> bool:
    return not any(_is_figure(cell) and not _YEAR.fullmatch(cell.strip()) for cell in row)


def _paragraphs(rows: list[Row]) -> list[Block]:
    # A title that is merged over several rows is given once.
    firsts = (row for above, row in zip([[], *rows], rows, strict=False) if not _repeats(above, row))
    texts = (" ".join(row[column] for column in _filled(row)) for row in firsts)
    return [Block("paragraph", text) for text in texts if text]


def _repeats(above: Row, row: Row) -> bool:
    """Whether a row holds nothing but merged cells that reach down into it."""
    return all(
        isinstance(cell, Merged) and column < len(above) and cell is above[column]
        for column, cell in enumerate(row)
        if cell
    )


def _header_place(grid: list[Row]) -> int:
    """The number of rows above the header."""
    first = next((index for index, row in enumerate(grid) if len(_filled(row)) > 1), len(grid))
    if first == len(grid):
        return first
    if first and _is_sparse_header(grid[first - 1], grid[first]):
        return first - 1
    # Lines such as "Account: 42" may stand above a wider table.
    top = [index for index, row in enumerate(grid[: first + _MOST_PREAMBLE_ROWS]) if index > first and _filled(row)]
    for header, below in pairwise(top):
        if len(_filled(grid[header])) > 2:
            return header if _follows_preamble(grid[first:header], grid[header], grid[below]) else first
    return first


def _is_sparse_header(row: Row, below: Row) -> bool:
    """Whether a row with one text is a header whose other cells are empty, and not a title."""
    filled = _filled(row)
    if not filled:
        return False
    has_corner = filled[0] > _filled(below)[0]
    if isinstance(row[filled[0]], Merged):
        return has_corner
    return has_corner and (len(_filled(below)) == 2 or not _is_labels(below))


def _follows_preamble(preamble: list[Row], header: Row, below: Row) -> bool:
    first = _filled(preamble[0])
    if len(first) > 2 or first[0] > _filled(header)[0] or len(_filled(below)) < 3:
        return False
    if not _is_labels(header) or _has_groups(preamble[-1], header):
        return False
    return not _filled(preamble[-1]) or not _is_labels(below) or not _is_labels(preamble[0])


def _end_of_rows(grid: list[Row], start: int) -> int:
    """Where the notes below a table begin: lone texts that are merged across it, or follow an empty row."""
    end = len(grid)
    left = min((column for row in grid[start : start + 2] for column in _filled(row)), default=0)
    for index in range(len(grid) - 1, start + 1, -1):
        filled = _filled(grid[index])
        if filled and (filled != [left] or _is_figure(grid[index][left])):
            break
        is_across = left + 1 < len(grid[index]) and _continues(grid[index], left + 1)
        if not filled or is_across:
            end = index
    return end


def _table(grid: list[Row]) -> list[Block]:
    used = sorted({column for row in grid for column in _filled(row)})
    rows = [
        [row[column] if column < len(row) else "" for column in used]
        for above, row in zip([[], *grid], grid, strict=False)
        if not _repeats(above, row)
    ]
    if not rows:
        return []
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1) and _has_groups(rows[depth - 1], rows[depth]):
        depth += 1
    if depth == 1 and len(rows) > 2 and _completes_header(*rows[:3]):
        depth = 2
    header = [" ".join(dict.fromkeys(filter(None, labels))) for labels in zip(*rows[:depth], strict=True)]
    given: set[int] = set()
    lines = [header, *(_body_row(row, given) for row in rows[depth:])]
    return [Block("table", "\n".join(CELL_BREAK.join(line) for line in lines))]


def _has_groups(row: Row, below: Row) -> bool:
    """Whether a header has cells that are merged over several labels below, as a year is over its quarters."""
    width = min(len(row), len(below))
    divided = [column for column in range(width) if _continues(row, column) and not _continues(below, column)]
    grouped = {*divided, *(column for column in range(width - 1) if _continues(row, column + 1))}
    others = [column for column in range(width) if column not in grouped]
    if not divided or any(row[column] and below[column] and row[column] is not below[column] for column in others):
        return False
    return bool(others) or _is_labels(below)


def _completes_header(header: Row, row: Row, below: Row) -> bool:
    """Whether the second row holds the header's units or its lower labels. Only one of the two labels the rows."""
    if bool(header[0]) == bool(row[0]) or (row[0] and all(header[1:])) or not (_is_labels(header) and _is_labels(row)):
        return False
    values = [value for label, value in zip(row[1:], below[1:], strict=True) if label]
    return any(map(_is_figure, values)) and all(_is_figure(value) or _NO_VALUE.fullmatch(value) for value in values)


def _body_row(row: Row, given: set[int]) -> Row:
    """`given` holds the ids of the long merged texts that the table already has."""
    if isinstance(row[0], Merged) and all(cell is row[0] for cell in row):
        blanks = [""] * (len(row) - 1)
        return [row[0], *blanks]  # the title of a section is no value of each column
    cells = []
    for cell in row:
        is_long = isinstance(cell, Merged) and len(cell) > _LONGEST_REPEATED
        cells.append("" if is_long and id(cell) in given else cell)
        if is_long:
            given.add(id(cell))
    return cells


def merged(text: str) -> str:
    """The text for every place that a merged cell covers."""
    return Merged(_tidy(text))


def sheet_blocks(rows: Iterable[Row]) -> list[Block]:
    """The tables of a spreadsheet, which stand one below another with empty rows between them."""
    grid = list(rows)
    full = [index for index, row in enumerate(grid) if len(_filled(row)) > 1]
    starts = [0]
    for last, header, below in zip(full, full[1:], full[2:], strict=False):
        gap = next((index for index in range(last + 1, header) if not _filled(grid[index])), None)
        is_preamble = last == full[0] and len(_filled(grid[header])) > 2
        if gap and not is_preamble and _begins_table(grid[last], grid[header], grid[below : below + 3]):
            starts.append(gap)
    ends = [*starts[1:], len(grid)]
    return [block for start, end in zip(starts, ends, strict=True) for block in table_blocks(grid[start:end])]


def _begins_table(last: Row, header: Row, below: list[Row]) -> bool:
    """After figures, labels over new figures are a header. A row that only lacks its figures is not."""
    if _is_labels(last) or not _is_labels(header):
        return False
    if any(map(_is_figure, header)) and list(map(_is_figure, header)) == list(map(_is_figure, last)):
        return False
    if all(map(_is_labels, below)):
        return _filled(header)[-1] != _filled(last)[-1] and _filled(header) == _filled(below[0])
    figures = [column for row in below for column, cell in enumerate(row) if _is_figure(cell)]
    return any(column < len(header) and not _NO_VALUE.fullmatch(header[column].strip()) for column in figures)


def cell_text(blocks: Iterable[Block]) -> str:
    texts = (b.text.replace(CELL_BREAK, ", ").replace("\n", "; ") if b.kind == "table" else b.text for b in blocks)
    return " ".join(texts)


def lay_out(rows: Iterable[Sequence[Cell]]) -> list[Row]:
    """Each cell's text in every place that it covers. A row lists only the cells that begin in it."""
    grid: list[Row] = []
    reaching_down: dict[int, tuple[int, str]] = {}  # by column: the last row of a tall cell, and its text
    for number, cells in enumerate(rows):
        places = {column: text for column, (_, text) in reaching_down.items()}
        column = 0
        for cell in cells:
            while column in places:
                column += 1
            text = cell_text(cell.blocks)
            text = merged(text) if cell.columns > 1 or cell.rows > 1 else text
            for _ in range(max(cell.columns, 1)):
                places[column] = text
                reaching_down[column] = number + cell.rows - 1, text
                column += 1
        reaching_down = {column: tall for column, tall in reaching_down.items() if tall[0] > number}
        grid.append([places.get(column, "") for column in range(max(places, default=-1) + 1)])
    return grid


def nested_table_blocks(rows: Sequence[Sequence[Cell]], *, starts_with_header: bool = False) -> list[Block]:
    """A table whose cells hold blocks. One that only lays out a page is dissolved into them."""
    cells = [cell.blocks for row in rows for cell in row if cell.blocks]
    has_sections = any(len(cell) > 2 and any(block.kind == "heading" for block in cell) for cell in cells)
    is_long = any(len(cell) > 2 and sum(len(block.text) for block in cell) > 2000 for cell in cells)
    if has_sections or is_long or all(sum(bool(cell.blocks) for cell in row) < 2 for row in rows):
        return [block for cell in cells for block in cell]
    return table_blocks(lay_out(rows), starts_with_header=starts_with_header)
