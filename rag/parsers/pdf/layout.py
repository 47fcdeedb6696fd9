"""The order in which a page is read: columns one after another, and tables whole."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from rag.parsers.pages.geometry import Rectangle, Run, Span, is_right_to_left, line_of, rows_of, usual_size
from rag.parsers.pages.tables import aligned_table

_DEEPEST = 8


def split_margins(runs: list[Run], page: Rectangle) -> tuple[list[Run], list[Run], list[Run]]:
    """The line that stands apart at the top, the body, and the one at the bottom."""
    bands, margin = _bands(runs), 0.13 * (page[3] - page[1])

    def stands_apart(band: list[Run], upper: list[Run], lower: list[Run]) -> bool:
        gap = min(run.top for run in lower) - max(run.bottom for run in upper)
        if gap < 2.5 * band[0].size and _line_up(upper, lower):
            return False
        return gap > 0.7 * band[0].size and len(band) < 4 and not any(run.table for run in band)

    head, foot = [], []
    if len(bands) > 1 and bands[0][0].bottom < page[1] + margin and stands_apart(bands[0], *bands[:2]):
        head = bands.pop(0)
    if len(bands) > 1 and bands[-1][0].top > page[3] - margin and stands_apart(bands[-1], *bands[-2:]):
        foot = bands.pop()
    return head, _without_line_numbers([run for band in bands for run in band], page), foot


def _line_up(upper: list[Run], lower: list[Run]) -> bool:
    """As two rows of a table do."""
    pairs = zip(*(sorted(band, key=lambda run: run.left) for band in (upper, lower)), strict=False)
    return len(upper) == len(lower) > 1 and all(
        one.left < other.right and other.left < one.right for one, other in pairs
    )


def _without_line_numbers(runs: list[Run], page: Rectangle) -> list[Run]:
    numbers = [run for run in runs if len(run.words) == 1 and len(text := run.words[0].text) < 5 and text.isdecimal()]
    if len(numbers) < 20 or len(numbers) == len(runs):
        return runs
    counted = set(map(id, numbers))
    edge = min(run.left for run in runs if id(run) not in counted)
    numbers = sorted((run for run in numbers if run.right < edge), key=lambda run: run.top)
    if len(numbers) < 20 or numbers[-1].top - numbers[0].top < 0.6 * (page[3] - page[1]):
        return runs
    counted = set(map(id, numbers))
    rest = [run for run in runs if id(run) not in counted]
    counts_up = all(int(lower.text) == int(upper.text) + 1 for upper, lower in pairwise(numbers))
    is_text = median(map(len, rows_of(rest))) < 2 and median(len(run.words) for run in rest) > 2
    return rest if counts_up and is_text else runs


def read_in_order(runs: list[Run], depth: int = 0) -> Iterator[Run]:
    """Lines and tables."""
    if not runs:
        return
    size = usual_size(runs)
    for region, gutters in _regions(_bands(runs), size):
        if gutters and depth < _DEEPEST and (columns := _columns(region, gutters, size)):
            for column in columns:
                yield from read_in_order(column, depth + 1)
        elif gutters and (table := _table(region, gutters)):
            yield table
        else:
            lines = [line_of(row) for row in rows_of(run for run in region if not run.table)]
            yield from sorted([*lines, *(run for run in region if run.table)], key=lambda run: run.top)


def _bands(runs: list[Run]) -> list[list[Run]]:
    """Cut wherever a level line can pass."""
    bands: list[list[Run]] = []
    bottom = 0.0
    for run in sorted(runs, key=lambda run: run.top):
        if not bands or run.top > bottom - 0.25 * run.size:
            bands.append([])
            bottom = run.bottom
        bands[-1].append(run)
        bottom = max(bottom, run.bottom)
    return bands


def _covered(spans: list[Span], band: list[Run], size: float) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((run.left, run.right) for run in band)]):
        if merged and left - merged[-1][1] < 0.7 * size:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _regions(bands: list[list[Run]], size: float) -> Iterator[tuple[list[Run], list[float]]]:
    """Stretches of bands through which the same gutters run, and the middles of those."""
    done = start = 0
    while start < len(bands):
        spans, end = _covered([], bands[start], size), start + 1
        if len(spans) > 1:
            while end < len(bands) and _keeps_gutters(spans, wider := _covered(spans, bands[end], size), size):
                if len(wider) < len(spans) and _is_sentence_below(bands[end - 1], bands[end], spans, size):
                    break
                spans, end = wider, end + 1
            while start > done and min(run.top for run in bands[start]) - bands[start - 1][-1].bottom < 2 * size:
                wider = _covered(spans, bands[start - 1], size)
                if len(wider) != len(spans) or not _has_wide_columns(spans, size):
                    break
                spans, start = wider, start - 1
            yield from ((band, []) for band in bands[done:start])
            gutters = [(one[1] + other[0]) / 2 for one, other in pairwise(spans)]
            yield [run for band in bands[start:end] for run in band], gutters
            done = end
        start = end
    yield from ((band, []) for band in bands[done:])


def _has_wide_columns(spans: list[Span], size: float) -> bool:
    return any(right - left > 10 * size for left, right in spans[1:])


def _keeps_gutters(spans: list[Span], wider: list[Span], size: float) -> bool:
    """A sentence below a table may leave one of its gutters open, and is still no part of it."""
    return len(wider) > 1 and (2 * len(wider) > len(spans) or _has_wide_columns(wider, size))


def _is_sentence_below(above: list[Run], band: list[Run], spans: list[Span], size: float) -> bool:
    """Of a band that closes a gutter of a table."""
    gap = min(run.top for run in band) - max(run.bottom for run in above)
    is_one_piece = len(band) == 1 and band[0].left < spans[0][1]
    return not _has_wide_columns(spans, size) and (gap > 2.5 * size or is_one_piece)


def _is_prose(runs: list[Run], size: float) -> bool:
    rows = rows_of(runs)
    width = max(run.right for run in runs) - min(run.left for run in runs)
    full = [row for row in rows if sum(run.right - run.left for run in row) > 0.75 * width]
    running = sum(not row[0].words[0].text[0].isupper() and not row[0].words[0].text[0].isdigit() for row in full)
    return width > 9 * size and len(full) >= 0.3 * len(rows) and running >= max(1, 0.25 * len(full)) and len(rows) > 1


def _columns(runs: list[Run], gutters: list[float], size: float) -> list[list[Run]]:
    """The two sides of a gutter that parts columns of text, and not of a table."""
    strips: list[list[Run]] = [[] for _ in range(len(gutters) + 1)]
    for run in runs:
        strips[bisect(gutters, run.left)].append(run)
    prose = [_is_prose(strip, size) or any(run.table for run in strip) for strip in strips]
    for cut in sorted(range(1, len(strips)), key=lambda cut: -prose[cut - 1] - prose[cut]):
        sides = [[run for strip in side for run in strip] for side in (strips[:cut], strips[cut:])]
        order = [run.left > gutters[cut - 1] for run in sorted(runs, key=lambda run: run.drawn)]
        changes = sum(one != other for one, other in pairwise(order))
        drawn_apart = changes <= 1 + min(map(len, sides)) // 10
        if drawn_apart and min(map(len, sides)) > 1 and _are_separate(sides, prose[cut - 1] or prose[cut], size):
            return sides[::-1] if _reads_from_right(runs) else sides
        if prose[cut - 1] and prose[cut] and all(prose) and changes > 0.7 * len(rows_of(runs)) > 3:
            return sides[::-1] if _reads_from_right(runs) else sides
    return []


def _are_separate(sides: list[list[Run]], has_prose: bool, size: float) -> bool:
    """Of two sides that were drawn one after the other. Some makers draw a table so, a column at a time."""
    if has_prose or all(max(run.right - run.left for run in side) > 14 * size for side in sides):
        return True
    fewer, more = sorted(({round(run.bottom) for run in side} for side in sides), key=len)
    return sum(bool({level - 1, level, level + 1} & more) for level in fewer) < 0.7 * len(fewer)


def _reads_from_right(runs: list[Run]) -> bool:
    return is_right_to_left("".join(word.text for run in runs for word in run.words))


def _table(runs: list[Run], gutters: list[float]) -> Run | None:
    if any(run.table for run in runs):
        return None
    labelled = [run for run in runs if len(run.words) > 1 and any(word.is_entry for word in run.words)]
    if 2 * len(labelled) > len(runs):  # a form, whose first line is no header
        return None
    first = [run.text for run in runs if run.left < gutters[0]]
    is_list = len(gutters) == 1 and all(len(text) == 1 or (len(text) < 6 and text[-1] in ".)]") for text in first)
    return None if is_list else aligned_table(runs, gutters)
