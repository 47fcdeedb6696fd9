"""Tables, from their ruled lines or from the way their cells line up."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from rag.parsers.cleaning import table_blocks
from rag.parsers.pdf.geometry import Rectangle, Run, Word, is_right_to_left, line_of, rows_of, runs_of, usual_size
from rag.parsers.pdf.hyphens import join_lines

Rule = tuple[float, float, float]  # where it stands, and its two ends
Row = dict[int, list[Run]]  # by column
_SLACK = 3.0


def take_ruled_tables(words: list[Word], rules: list[Rectangle]) -> tuple[list[Run], list[Word]]:
    """The tables, and the words that are in none."""
    tables = []
    for levels, uprights in _grids(rules):
        left, right = min(rule[1] for rule in levels), max(rule[2] for rule in levels)
        top, bottom = min(rule[1] for rule in uprights), max(rule[2] for rule in uprights)
        cells: dict[tuple[float, float], list[Word]] = defaultdict(list)
        outside = []
        for word in words:
            x, y = min(word.left + word.size, (word.left + word.right) / 2), (word.top + word.bottom) / 2
            if left < x < right and top < y < bottom:
                cells[_rule_before(levels, y, x, top), _rule_before(uprights, x, y, left)].append(word)
            else:
                outside.append(word)
        tops, lefts = sorted({key[0] for key in cells}), sorted({key[1] for key in cells})
        is_frame = any(len(cell) > max(150, 0.3 * (len(words) - len(outside))) for cell in cells.values())
        if len(tops) < 2 or len(lefts) < 2 or len(cells) < max(4, len(tops) + 1) or is_frame:
            continue
        rows: list[Row] = [{} for _ in tops]
        for (y, x), cell in cells.items():
            rows[bisect(tops, y) - 1][bisect(lefts, x) - 1] = runs_of(cell)
        tables.append(_table([part for row in rows for part in _split_if_many(row)], len(lefts)))
        words = outside
    return tables, words


def _rule_before(rules: list[Rule], place: float, along: float, edge: float) -> float:
    for index in range(bisect(rules, (place,)) - 1, -1, -1):
        if rules[index][1] <= along <= rules[index][2]:
            return rules[index][0]
    return edge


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
    if len(heights) < 2 or heights[-2] < 2 or not (has_figures or heights[-2] > most_lines):
        return [row]
    columns = {id(run): column for column, cell in row.items() for run in cell}
    rows: list[Row] = []
    for line in rows_of(run for cell in row.values() for run in cell):
        rows.append({})
        for run in line:
            rows[-1].setdefault(columns[id(run)], []).append(run)
    return rows


def _table(rows: list[Row], width: int) -> Run:
    runs = [run for row in rows for cell in row.values() for run in cell]
    from_right = is_right_to_left("".join(word.text for run in runs for word in run.words))
    columns = range(width)[:: -1 if from_right else 1]
    cells = [[[line_of(line) for line in rows_of(row.get(column, []))] for column in columns] for row in rows]
    table = Run.of([word for row in cells for cell in row for line in cell for word in line.words])
    table.top, table.bottom = min(run.top for run in runs), max(run.bottom for run in runs)
    table.table = table_blocks([join_lines([line.text for line in cell]) for cell in row] for row in cells)
    return table
