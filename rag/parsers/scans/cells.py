"""Read the tables of a picture a cell at a time."""

import io
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from PIL import Image, ImageOps

from rag.parsers.document import Box
from rag.parsers.pages.geometry import Rectangle, Span, Table, Word, rows_of
from rag.parsers.pages.tables import take_ruled_tables
from rag.parsers.scans.boxes import find_boxes, with_overshoot
from rag.parsers.scans.grids import Grid
from rag.parsers.scans.ink import Area
from rag.parsers.scans.scan import Found, ScannedTable

UNREAD = "[unreadable]"
_HEIGHT = 32  # in pixels, at which Tesseract reads a line best
_BORDER = 12
_CERTAIN, _UNSURE, _NOISE = 85, 60, 30  # Tesseract's confidence, out of 100
_ODD = 20  # what it costs a cell to look unlike the others in its column
# A height, a mode that takes the picture for one line, and the confidence that needs no such retry.
# Mode 13 always finds something, and overrates it.
_RETRIES = [(22, "7", 88), (44, "7", 85), (27, "7", 75), (28, "13", _NOISE)]
_POINTS = 10  # the size that the letters are taken to have


Reading = tuple[int, list[Found]]  # the width of a cell's picture, and its words
Recogniser = Callable[[bytes, str], list[Found]]  # from a TIFF and a mode of page segmentation


def read_table(grid: Grid, recognise: Recogniser) -> ScannedTable | None:
    grid = replace(grid, picture=grid.picture.copy())
    tick_boxes = find_boxes(grid.picture, grid.line_height)
    for _, area in tick_boxes:
        left, top, right, bottom = with_overshoot(area)
        grid.picture[top:bottom, left:right] = 255
    found, has_doubts = _read_grid(grid, recognise)
    found += [(sign, area, 100) for sign, area in tick_boxes]
    # The cells are put together as those of a PDF are, so they are measured in points.
    unit = _POINTS / grid.line_height
    words = [
        Word(text, unit * area[0], unit * area[1], unit * area[2], unit * area[3], _POINTS, drawn=at)
        for at, (text, area, _) in enumerate(found)
    ]
    if tick_boxes:
        words = [word for line in rows_of(words) for word in line]
    runs, _ = take_ruled_tables(words, [side for cell in grid.cells for side in _sides(cell, unit)])
    if not runs or not (table := runs[0].table):
        return None
    height, width = grid.picture.shape
    columns = table.columns if grid.is_ruled else [_filled_part(column, words) for column in table.columns]
    boxes = [grid.on_page((left / unit, height / 2, right / unit, height / 2)) for left, right in columns]
    rows = table.rows if grid.is_ruled else _unwrapped(table.rows)
    table = Table(rows, [(box.left, box.left + box.width) for box in boxes], grid.is_ruled)
    placed = [(text, grid.on_page(area), sureness) for text, area, sureness in (found[w.drawn] for w in runs[0].words)]
    return ScannedTable(table, grid.on_page((0, 0, width, height)), placed, has_doubts)


def read_strays(grid: Grid, recognise: Recogniser) -> list[tuple[str, Box, float]]:
    """Only what is read with certainty, since most strays are specks and parts of drawings."""
    parts = [part for cell in grid.cells if (part := grid.written_part(cell))]
    readings = _read_cells([_cut(grid, part, _HEIGHT / grid.line_height) for part in parts], recognise, "7")
    return [
        (text, grid.on_page(area), sureness)
        for part, (width, found) in zip(parts, readings, strict=True)
        if _sureness(found) > _CERTAIN
        and sum(sign.isalnum() + sign.isdigit() for word in found for sign in word.text) > 1
        for text, area, sureness in _words(part, width, found, grid.line_height)
    ]


def _filled_part(column: Span, words: list[Word]) -> Span:
    inside = [word for word in words if column[0] <= (word.left + word.right) / 2 <= column[1]]
    return (min(word.left for word in inside), max(word.right for word in inside)) if inside else column


def _read_grid(grid: Grid, recognise: Recogniser) -> tuple[list[tuple[str, Rectangle, float]], bool]:
    """Its words, and whether any is unsure. Tesseract is unsteady on a word alone, so those are tried at other sizes."""
    parts = {cell: part for cell in grid.cells if (part := grid.written_part(cell))}

    def read(cells: list[Area], height: int, mode: str) -> dict[Area, Reading]:
        pictures = [_cut(grid, parts[cell], height / grid.line_height) for cell in cells]
        return dict(zip(cells, _read_cells(pictures, recognise, mode), strict=True))

    letters = [cell for cell, part in parts.items() if not _is_dash(part, grid.line_height)]
    readings = read(letters, _HEIGHT, "6")
    shapes = Counter((cell[0], _shape(words)) for cell, (_, words) in readings.items() if words)
    heights = Counter(cell[0] for cell in letters)
    regular = {left for (left, _), count in shapes.items() if 2 * count > heights[left]}

    def merit(cell: Area, reading: Reading) -> float:
        """In a column of codes such as B4, the reading A8 is likelier than AS."""
        is_odd = cell[0] in regular and 2 * shapes[cell[0], _shape(reading[1])] <= heights[cell[0]]
        return _sureness(reading[1]) - (_ODD if is_odd or not reading[1] else 0)

    is_text = 2 * sum(_sureness(words) < _UNSURE for _, words in readings.values()) <= len(readings)
    for height, mode, enough in _RETRIES if is_text else []:
        doubtful = [
            cell for cell in letters if _sureness(readings[cell][1]) < enough and _is_one_line(parts[cell], grid)
        ]
        for cell, reading in read(doubtful, height, mode).items():
            if merit(cell, reading) > merit(cell, readings[cell]):
                readings[cell] = reading
    words = [
        word for cell, part in parts.items() for word in _words(part, *readings.get(cell, (0, [])), grid.line_height)
    ]
    return words, any(merit(cell, reading) < _UNSURE for cell, reading in readings.items())


def _is_dash(part: Area, line_height: int) -> bool:
    return part[3] - part[1] < 0.3 * line_height


def _shape(words: list[Found]) -> str:
    text = " ".join(word.text for word in words)
    return "".join(kind for kind, _ in groupby(map(unicodedata.category, text)))


def _is_one_line(part: Area, grid: Grid) -> bool:
    return part[3] - part[1] < 1.7 * grid.line_height


def _cut(grid: Grid, part: Area, scale: float) -> Image.Image:
    left, top, right, bottom = part
    picture = Image.fromarray(grid.picture[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2])
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return ImageOps.expand(ImageOps.autocontrast(picture).resize(size, Image.Resampling.LANCZOS), _BORDER, "white")


def _read_cells(pictures: list[Image.Image], recognise: Recogniser, mode: str) -> list[Reading]:
    """They go to Tesseract as the pages of one file, since it is slow to start."""
    readings: list[Reading] = [(picture.width, []) for picture in pictures]
    if pictures:
        buffer = io.BytesIO()
        pictures[0].save(buffer, "TIFF", save_all=True, append_images=pictures[1:], dpi=(300, 300))
        for word in recognise(buffer.getvalue(), mode):
            readings[word.picture][1].append(word)
    return readings


def _sureness(words: list[Found]) -> float:
    return sum(word.confidence for word in words) / len(words) if words else 0


def _words(part: Area, width: int, found: list[Found], line_height: int) -> list[tuple[str, Rectangle, float]]:
    """A cell's words, placed in the grid."""
    left, top, right, bottom = part
    if _is_dash(part, line_height):
        return [("-", part, 90)] if 0.25 * line_height < right - left < 1.5 * line_height else []
    if _sureness(found) < _NOISE:
        return [(UNREAD, part, 0)]
    lines = [list(line) for _, line in groupby(found, lambda word: (word.paragraph, word.line))]
    scale = (right - left + 4) / (width - 2 * _BORDER)
    placed: list[tuple[str, Rectangle, float]] = []
    for line in lines:
        upper = top + scale * max(min(word.area[1] for word in line) - _BORDER, 0)
        lower = min(bottom, top + scale * (max(word.area[3] for word in line) - _BORDER))
        upper, lower = (upper, lower) if len(lines) > 1 else (top, bottom)
        starts = [max(left, left + scale * (word.area[0] - _BORDER)) for word in line]
        for word, start in zip(line, starts, strict=True):
            # Tesseract's boxes may touch, and the space between two words must still count as one.
            end = min(
                right, left + scale * (word.area[2] - _BORDER), *(at - line_height / 5 for at in starts if at > start)
            )
            placed.append((word.text, (start, upper, max(end, start), lower), _sureness(line)))
    return placed


def _sides(cell: Area, unit: float) -> list[Rectangle]:
    left, top, right, bottom = (unit * edge for edge in cell)
    return [
        (left, top, right, top),
        (left, bottom, right, bottom),
        (left, top, left, bottom),
        (right, top, right, bottom),
    ]


def _unwrapped(rows: list[list[str]]) -> list[list[str]]:
    """Without rules, a line that only goes on with the text above it belongs to that row."""
    joined = rows[:1]
    for row in rows[1:]:
        cells = [cell for cell in row if cell]
        if not row[0] and 2 * len(cells) <= len(row) and all(cell[0].islower() for cell in cells):
            joined[-1] = [f"{above} {cell}".strip() for above, cell in zip(joined[-1], row, strict=True)]
        else:
            joined.append(row)
    return joined
