"""What a page holds besides its text: ruled lines, small figures and pictures."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.pages.geometry import Rectangle, upright
from rag.parsers.pdf import calls

Point = tuple[float, float]
Step = tuple[Point, bool]  # where the pen goes, and whether in a straight line
_THIN = 3.0
SMALLEST_BOX, LARGEST_BOX = 5.5, 26.0  # the sides of tick boxes
_MOST_RULES = 6000  # more is a drawing
_MOST_FIGURES = 500  # likewise
_DEEPEST = 4


class Figure(NamedTuple):
    """A shape about as large as a letter."""

    box: Rectangle
    kind: Literal["square", "circle", "tick", "other"]


@dataclass
class Drawings:
    rules: list[Rectangle] = field(default_factory=list)  # level and upright lines, and the sides of frames
    bars: list[Rectangle] = field(default_factory=list)  # level lines that stand alone, however short
    figures: list[Figure] = field(default_factory=list)
    pictures: list[Rectangle] = field(default_factory=list)
    picture_share: float = 0  # of the page's area
    shapes: int = 0


def read_drawings(page: pdfium.PdfPage, turn: int) -> Drawings:
    reader, address = _Reader(turn), calls.address_of(page.raw)
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        reader.read(calls.page_item(address, index))
    found = reader.found
    area = sum((right - left) * (bottom - top) for left, top, right, bottom in found.pictures)
    found.picture_share = area / max(page.get_width() * page.get_height(), 1)
    return found


class _Reader:
    def __init__(self, turn: int) -> None:
        self.found, self.turn = Drawings(), turn
        self.bounds = (ctypes.c_float * 4)()
        self.bounds_at = [ctypes.addressof(self.bounds) + 4 * at for at in range(4)]

    def read(self, address: int, outer: pdfium.PdfMatrix | None = None, depth: int = 0) -> None:
        """`outer` leads from the group that holds the item to the page."""
        kind = calls.item_kind(address)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not calls.item_bounds(address, *self.bounds_at):
            return
        if kind == raw.FPDF_PAGEOBJ_FORM:
            self._read_group(_item_at(address), outer, depth)
            return
        self.found.shapes += 1
        left, bottom, right, top = self.bounds[:]
        if outer:
            left, bottom, right, top = outer.on_rect(left, bottom, right, top)
        box = upright(left, bottom, right, top, self.turn)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.found.pictures.append(box)
        elif kind == raw.FPDF_PAGEOBJ_PATH and len(self.found.rules) < _MOST_RULES:
            width, height = right - left, top - bottom
            shorter, longer = (width, height) if width < height else (height, width)
            if shorter <= _THIN:
                self._add_line(box)
            elif longer <= LARGEST_BOX and not self._may_be_box(address, shorter, longer):
                self.found.figures.append(Figure(box, "other"))
            elif longer <= LARGEST_BOX or _may_hold_rules(address, shorter):
                self._read_path(_item_at(address), outer)

    def _may_be_box(self, path: int, shorter: float, longer: float) -> bool:
        """Or a tick. Drawings have thousands of small shapes, and following each would be slow."""
        if len(self.found.figures) > _MOST_FIGURES or longer < SMALLEST_BOX:
            return False
        return longer < 1.4 * shorter or calls.segment_count(path) == 3

    def _read_group(self, group: object, outer: pdfium.PdfMatrix | None, depth: int) -> None:
        count = raw.FPDFFormObj_CountObjects(group)
        if depth > _DEEPEST:
            self.found.shapes += count
            return
        matrix = _matrix(group, outer)
        address = calls.address_of(group)
        for index in range(count):
            self.read(calls.group_item(address, index), matrix, depth + 1)

    def _add_line(self, box: Rectangle) -> None:
        width, height = box[2] - box[0], box[3] - box[1]
        if max(width, height) > 2 * _THIN:
            self.found.rules.append(box)
        if width > 1.5 * height:
            self.found.bars.append(box)

    def _read_path(self, path: object, outer: pdfium.PdfMatrix | None) -> None:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        for steps, is_square in _strokes(path, _matrix(path, outer), self.turn):
            box = _box_around([point for point, _ in steps])
            shorter, longer = sorted([box[2] - box[0], box[3] - box[1]])
            if shorter <= (1 if stroke.value else _THIN) or (len(steps) == 2 and shorter <= _THIN):
                self._add_line(box)
                continue
            if longer <= LARGEST_BOX:
                self.found.figures.append(Figure(box, _kind_of(steps, box)))
            if stroke.value and is_square:
                sides = pairwise(point for point, _ in steps)
                self.found.rules += [(min(x, u), min(y, v), max(x, u), max(y, v)) for (x, y), (u, v) in sides]


def _item_at(address: int) -> object:
    return ctypes.cast(address, raw.FPDF_PAGEOBJECT)


def _may_hold_rules(path: int, shorter: float) -> bool:
    """Of a large path. A slope or a curve is told quickly, and so is a shaded area."""
    count = calls.segment_count(path)
    if count <= 2:
        return shorter < 4 * _THIN  # the bounds include the line's thickness
    if calls.segment_kind(calls.path_segment(path, 1)) == raw.FPDF_SEGMENT_BEZIERTO:
        return False
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(_item_at(path), fill, stroke)
    return bool(stroke.value) or count >= 10


def _matrix(item: object, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _strokes(path: object, matrix: pdfium.PdfMatrix, turn: int) -> Iterator[tuple[list[Step], bool]]:
    """What is drawn between liftings of the pen, and whether it is all level or upright.

    A large curve or slope is a drawing, and ends the reading.
    """
    point = (ctypes.c_float * 2)()
    address = calls.address_of(path)
    point_at = ctypes.addressof(point)
    steps: list[Step] = []
    is_square = True
    a, b, c, d, e, f = matrix.get()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_RULES)):
        segment = calls.path_segment(address, index)
        calls.segment_point(segment, point_at, point_at + 4)
        kind = calls.segment_kind(segment)
        x, y = point[:]
        across, up = a * x + c * y + e, b * x + d * y + f
        step = upright(across, up, across, up, turn)[:2], kind == raw.FPDF_SEGMENT_LINETO
        if kind == raw.FPDF_SEGMENT_MOVETO or not steps:
            if len(steps) > 1:
                yield steps, is_square
            steps, is_square = [step], True
            continue
        is_square = is_square and _is_square_step(steps[-1], step)
        if not is_square and math.dist(steps[0][0], step[0]) > 1.5 * LARGEST_BOX:
            return
        steps.append(step)
    if len(steps) > 1:
        yield steps, is_square


def _is_square_step(start: Step, end: Step) -> bool:
    """Whether the pen goes level or upright."""
    (x, y), is_straight = end
    return is_straight and min(abs(x - start[0][0]), abs(y - start[0][1])) <= 1


def _box_around(points: list[Point]) -> Rectangle:
    across, down = zip(*points, strict=True)
    return min(across), min(down), max(across), max(down)


def _kind_of(steps: list[Step], box: Rectangle) -> Literal["square", "circle", "tick", "other"]:
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if len(steps) == 3:
        first, middle, last = sorted(point for point, _ in steps)
        has_short_arm = top + 0.3 * height < first[1] < bottom - 0.2 * height and middle[0] < left + 0.5 * width
        return "tick" if middle == steps[1][0] and middle[1] == bottom and last[1] == top and has_short_arm else "other"
    centre = (left + right) / 2, (top + bottom) / 2
    is_hollow = all(math.dist(point, centre) > 0.42 * min(width, height) for point, _ in steps)
    if len(steps) < 5 or not is_hollow or not 0.75 < width / height < 1.33:
        return "other"
    sides = [(one, other) for one, other in pairwise(steps) if other[1] and math.dist(one[0], other[0]) > 1]
    if not sides:
        return "circle"
    return "square" if len(sides) > 2 and all(_is_square_step(*side) for side in sides) else "other"
