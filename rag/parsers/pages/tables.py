"""Tables, from their ruled lines or from the way their cells line up."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from rag.parsers.pages.geometry import (
    Rectangle,
    Run,
    Span,
    Table,
    Word,
    is_right_to_left,
    line_of,
    rows_of,
    runs_of,
    side_by_side,
    usual_size,
)
from rag.parsers.pages.hyphens import join_lines

Rule = tuple[float, float, float]  # where it stands, and its two ends
Row = dict[int, list[Run]]  # by column
_SLACK = 3.0


class _Cell(NamedTuple):
    runs: list[Run]
    rows: range
    columns: range


def take_ruled_tables(words: list[Word], rules: list[Rectangle]) -> tuple[list[Run], list[Word]]:
    """The tables, and the words that are in none."""
    tables = []
    for levels, uprights in _grids(rules):
        left = min(rule[1] for rule in levels)
        right = max(rule[2] for rule in levels)
        top = min(rule[1] for rule in uprights)
        bottom = max(rule[2] for rule in uprights)
        cells: dict[tuple[float, float], list[Word]] = defaultdict(list)
        outside = []
        for word in words:
            x, y = _anchor(word)
            if left < x < right and top < y < bottom:
                cells[_rule_before(levels, y, x, top), _rule_before(uprights, x, y, left)].append(word)
            else:
                outside.append(word)
        tops = sorted({key[0] for key in cells})
        lefts = sorted({key[1] for key in cells})
        is_frame = any(len(cell) > max(150, 0.3 * (len(words) - len(outside))) for cell in cells.values())
        if len(tops) < 2 or len(lefts) < 2 or len(cells) < max(4, len(tops) + 1) or is_frame:
            continue
        boxed = []
        for (cell_top, cell_left), cell in sorted(cells.items()):
            x, y = _anchor(cell[0])
            rows = range(bisect(tops, cell_top) - 1, bisect(tops, _rule_after(levels, y, x, bottom) - _SLACK))
            columns = range(bisect(lefts, cell_left) - 1, bisect(lefts, _rule_after(uprights, x, y, right) - _SLACK))
            boxed.append(
                _Cell(
                    runs_of(cell),
                    rows or range(rows.start, rows.start + 1),
                    columns or range(columns.start, columns.start + 1),
                )
            )
        edges = [*(rule[0] for rule in uprights), right]
        spans = [(x, edges[min(bisect(edges, x + _SLACK), len(edges) - 1)]) for x in lefts]
        tables.append(_table(_rows_of_cells(boxed, tops), len(lefts), spans))
        words = outside
    return tables, words


def _anchor(word: Word) -> tuple[float, float]:
    """The point that decides its cell. Its end may overflow."""
    return min(word.left + word.size, (word.left + word.right) / 2), (word.top + word.bottom) / 2


def _rule_before(rules: list[Rule], place: float, along: float, edge: float) -> float:
    for index in range(bisect(rules, (place,)) - 1, -1, -1):
        if rules[index][1] <= along <= rules[index][2]:
            return rules[index][0]
    return edge


def _rule_after(rules: list[Rule], place: float, along: float, edge: float) -> float:
    for index in range(bisect(rules, (place,)), len(rules)):
        if rules[index][1] <= along <= rules[index][2]:
            return rules[index][0]
    return edge


def _rows_of_cells(cells: list[_Cell], tops: list[float]) -> list[Row]:
    """A merged cell gives its value to each of its rows. A header of several rows becomes one."""
    rows: list[Row] = [{} for _ in tops]
    first_row = [cell for cell in cells if cell.rows.start == 0]
    has_groups = len(first_row) > 1 and any(len(cell.columns) > 1 and len(cell.rows) == 1 for cell in first_row)
    depth = max(cell.rows.stop for cell in first_row) if has_groups else 1  # of the header
    if depth >= len(tops):
        depth = 1
    for cell in cells:
        # A cell that spreads from the first column is a title, or the label of a sum.
        columns = cell.columns if cell.columns.start or cell.rows.stop < depth else cell.columns[:1]
        if cell.rows.start < depth > 1:
            shares = {0: cell.runs}
        else:
            shares = _lines_by_row(cell, tops) or dict.fromkeys(cell.rows, cell.runs)
        for row, runs in shares.items():
            for column in columns:
                rows[row][column] = rows[row].get(column, []) + runs
    header = [rows[0]] if depth > 1 else _split_if_many(rows[0])
    return header + [part for row in rows[depth:] for part in _split_if_many(row)]


def _lines_by_row(cell: _Cell, tops: list[float]) -> Row:
    """For a column that merely lacks its rules: it has a line in each row, and they are not one wrapped text."""
    if len(cell.rows) < 2:
        return {}
    lines = rows_of(cell.runs)
    by_row = {bisect(tops, (line[0].top + line[0].bottom) / 2) - 1: line for line in lines}
    offsets = [line[0].bottom - tops[row] for row, line in by_row.items()]
    keeps_step = max(offsets) - min(offsets) < 0.15 * lines[0][0].size
    is_list = len(lines) > 2 or all(line[-1].text[-1].isdigit() for line in lines)
    return by_row if len(by_row) == len(lines) == len(cell.rows) and keeps_step and is_list else {}


def _are_spaced(lines: list[list[Run]], sizes: float) -> bool:
    return all(lower[0].bottom - upper[0].bottom > sizes * upper[0].size for upper, lower in pairwise(lines))


def _joined(pieces: list[Rule]) -> list[Rule]:
    lines: list[list[Rule]] = []
    for piece in sorted(pieces):
        if not lines or piece[0] - lines[-1][0][0] > _SLACK:
            lines.append([])
        lines[-1].append(piece)
    rules: list[Rule] = []
    for line in lines:
        place = line[0][0]
        for _, start, end in sorted(line, key=lambda piece: piece[1]):
            if rules and rules[-1][0] == place and start <= rules[-1][2] + _SLACK:
                rules[-1] = (place, rules[-1][1], max(end, rules[-1][2]))
            else:
                rules.append((place, start, end))
    return rules


def _grids(boxes: list[Rectangle]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Sets of level and upright rules that touch each other."""
    if len(boxes) < 5:
        return
    levels = _joined([((top + low) / 2, left, right) for left, top, right, low in boxes if right - left > low - top])
    uprights = _joined([((left + right) / 2, top, low) for left, top, right, low in boxes if right - left <= low - top])
    if len(levels) * len(uprights) > 200_000:
        return
    grids: list[tuple[set[Rule], set[Rule]]] = []
    for rule in uprights:
        x, top, bottom = rule
        crossed = {o for o in levels if top - _SLACK <= o[0] <= bottom + _SLACK and o[1] - _SLACK <= x <= o[2] + _SLACK}
        touching = [grid for grid in grids if grid[0] & crossed]
        grids = [grid for grid in grids if not grid[0] & crossed]
        if crossed:
            grids.append((crossed.union(*(grid[0] for grid in touching)), {rule}.union(*(g[1] for g in touching))))
    yield from ((sorted(grid[0]), sorted(grid[1])) for grid in grids if len(grid[0]) > 2 and len(grid[1]) > 1)


def aligned_table(runs: list[Run], gutters: list[float]) -> Run | None:
    """The table that these runs make, if most of their lines have cells in several columns."""
    lines = [{bisect(gutters, run.left) for run in line} for line in rows_of(runs)]
    full = sum(len(line) > 1 for line in lines)
    if full < (2 if len(gutters) > 1 else 3) or full < 0.3 * len(lines):
        return None
    # A row ends where all that was drawn so far stands above all that is still to come.
    runs, slack = sorted(runs, key=lambda run: run.drawn), 0.4 * usual_size(runs)
    lowest = list(accumulate((run.bottom for run in runs), max))
    highest = list(accumulate((run.top for run in reversed(runs)), min))[::-1]
    rows: list[Row] = []
    for index, run in enumerate(runs):
        column = bisect(gutters, run.left)
        wraps = index and column and column == bisect(gutters, runs[index - 1].left) and run.text[:1].islower()
        if not index or (lowest[index - 1] - slack <= highest[index] and not wraps):
            rows.append({})
        rows[-1].setdefault(column, []).append(run)
    return _table([part for row in rows for part in _split_if_many(row, most_lines=8)], len(gutters) + 1)


def _split_if_many(row: Row, most_lines: int = 1000) -> list[Row]:
    """What seemed one row is several if its cells are lists of figures, line beside line."""
    cells = [rows_of(cell) for cell in row.values()]
    heights = sorted(map(len, cells))
    has_figures = any(
        len(cell) > 1
        and all(line[0].words[0].text.strip("$€£(-−+")[:1].isdigit() for line in cell)
        and all(
            sum(len(run.words) for run in line) < 3 and line[-1].words[-1].text[-1] in "0123456789%)" for line in cell
        )
        for cell in cells
    )
    if len(heights) < 2 or heights[-2] < 2:
        return [row]
    if not (has_figures or heights[-2] > most_lines or _is_form(cells)):
        return [row]
    # A lone value that stands between the lines of the others is meant for each of them.
    longest = max(cells, key=len)
    shared = {
        column: runs
        for (column, runs), cell in zip(row.items(), cells, strict=True)
        if len(cell) == 1
        and longest[0][0].top < runs[0].top < longest[-1][0].top
        and not any(abs(line[0].bottom - runs[0].bottom) < 0.3 * runs[0].size for line in longest)
    }
    columns: dict[int, list[int]] = defaultdict(list)
    runs: dict[int, Run] = {}
    for column in row.keys() - shared.keys():
        for run in row[column]:
            columns[id(run)].append(column)
            runs[id(run)] = run
    rows: list[Row] = []
    for line in rows_of(runs.values()):
        rows.append(dict(shared))
        for run in line:
            for column in columns[id(run)]:
                rows[-1].setdefault(column, []).append(run)
    return rows


def _is_form(cells: list[list[list[Run]]]) -> bool:
    """Whether these are labels with their values beside them, drawn a column at a time."""
    labels = min(cells, key=lambda cell: cell[0][0].left)
    is_level = all(any(side_by_side(line[0], label[0]) for label in labels) for cell in cells for line in cell)
    has_colons = all(line[-1].text.endswith(":") for line in labels)
    return len(labels) > 1 and is_level and (has_colons or _are_spaced(labels, 1.55))


def _table(rows: list[Row], width: int, ruled_spans: list[Span] | None = None) -> Run:
    runs = [run for row in rows for cell in row.values() for run in cell]
    from_right = is_right_to_left("".join(word.text for run in runs for word in run.words))
    columns = range(width)[:: -1 if from_right else 1]
    cells = [[[line_of(line) for line in rows_of(row.get(column, []))] for column in columns] for row in rows]
    table = Run.of([word for row in cells for cell in row for line in cell for word in line.words])
    table.top = min(run.top for run in runs)
    table.bottom = max(run.bottom for run in runs)
    spans = ruled_spans or [_span([run for row in rows for run in row.get(at, [])]) for at in range(width)]
    texts = [[join_lines([line.text for line in cell]) for cell in row] for row in cells]
    titles = next((at for at, row in enumerate(texts) if sum(map(bool, row)) > 1), 0)
    bold = [all(run.words[0].bold for cell in row.values() for run in cell) for row in rows[titles:]]
    table.table = Table(texts, [spans[column] for column in columns], bool(ruled_spans), bold[0] and not all(bold))
    return table


def _span(runs: list[Run]) -> Span:
    return min((run.left for run in runs), default=0), max((run.right for run in runs), default=0)
