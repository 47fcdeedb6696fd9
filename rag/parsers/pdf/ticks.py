"""Tick boxes that are no fields of a form: those that are drawn, and those that are signs of a font."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rag.parsers.pages.geometry import BOX_SIGNS, TICKED, UNTICKED, Rectangle, Word, WordIndex
from rag.parsers.pdf.drawings import LARGEST_BOX, SMALLEST_BOX, Drawings, Figure
from rag.parsers.pdf.view import on_page

if TYPE_CHECKING:
    from PIL.Image import Image

MARKS = frozenset("xX×✓✔✕✖✗✘√●•■")
_SOLID = "■"  # a chosen box, a bullet or the key of a chart
_MOST_BOXES = 600  # more is a pattern
_CONTRAST, _PALE = 70, 190  # shades of grey, out of 255


def take_ticks(
    words: list[Word], drawings: Drawings, marks: list[Rectangle], page: Rectangle, look: Callable[[Rectangle], "Image"]
) -> tuple[list[Word], list[Word]]:
    """The boxes as entries, and the words that are left. `look` shows a part of the page in grey."""
    if len(drawings.figures) > 2 * _MOST_BOXES:  # a drawing
        drawings = Drawings()
    frames = [figure for figure in drawings.figures if figure.kind in ("square", "circle")]
    frames = [frame for frame in [*frames, *_squares_of(drawings.rules)] if _side(frame.box) >= SMALLEST_BOX]
    frames = [frame for frame in frames if on_page(frame.box, page) == frame.box]
    signs = [word for word in words if word.text in BOX_SIGNS]
    ticks = [figure.box for figure in drawings.figures if figure.kind == "tick"]
    if not words or not 0 < len(frames) + len(signs) + len(ticks) < _MOST_BOXES:
        return [], words
    index, turn = WordIndex(words), words[0].turn
    marks = marks + [figure.box for figure in drawings.figures if figure.kind in ("tick", "other")]
    boxes = _typed_boxes(signs, index, marks)
    taken = {id(box) for box in boxes}
    boxes += [_as_word(state, box, turn) for state, box in _drawn_boxes(_apart(frames), index, look)]
    for box in boxes:
        taken.update(id(word) for word in _inside(_box_of(box), index) if word.text in MARKS)
    for tick in ticks:
        word = _as_word("✓", tick, turn)
        if _side(tick) >= SMALLEST_BOX and index.beside(word) and not any(_overlap(tick, _box_of(b)) for b in boxes):
            boxes.append(word)
    return [replace(box, is_entry=True) for box in boxes], [word for word in words if id(word) not in taken]


def _typed_boxes(signs: list[Word], index: WordIndex, marks: list[Rectangle]) -> list[Word]:
    """A plain square may be a bullet or the end of a proof, so it counts only on a page where one is ticked."""
    states = {}
    for sign in signs:
        box = _box_of(sign)
        is_typed_over = any(word.text in MARKS and word is not sign for word in _inside(box, index))
        if sign.text == _SOLID:
            is_choice = any(word.text in BOX_SIGNS - {_SOLID} for word in index.beside(sign))
            states[id(sign)] = TICKED if is_choice and len(index.beside(sign)) > 2 else ""
        elif sign.text in "☒☑⊠⌧🗹🗷" or is_typed_over or any(_holds_middle(box, mark) for mark in marks):
            states[id(sign)] = TICKED
        else:
            states[id(sign)] = UNTICKED
    is_form = TICKED in states.values()
    boxes = [sign for sign in signs if states[id(sign)] and (is_form or sign.text == UNTICKED)]
    for sign in boxes:
        sign.text = states[id(sign)]
    return boxes


def _drawn_boxes(
    frames: list[Figure], index: WordIndex, look: Callable[[Rectangle], "Image"]
) -> Iterator[tuple[str, Rectangle]]:
    alike: dict[tuple[str, int], list[Rectangle]] = defaultdict(list)
    for frame in frames:
        if _fits_text(frame.box, index):
            alike[frame.kind, round(_side(frame.box))].append(frame.box)
    for (kind, _), boxes in alike.items():
        if len(boxes) == 1 and (kind == "circle" or not _has_label(boxes[0], index)):
            continue
        seen = [_state(look(box)) for box in boxes]
        states = {state for state, _ in seen}
        # Solid shapes are choices only among empty ones, and if they share a colour, as the keys of a chart do not.
        shades = {shade // 16 for state, shade in seen if state == _SOLID}
        solid_is_choice = UNTICKED in states and len(shades) == 1
        if kind == "circle" and TICKED not in states and not solid_is_choice:  # bullets
            continue
        for box, (state, _) in zip(boxes, seen, strict=True):
            if state and (state != _SOLID or solid_is_choice):
                yield TICKED if state == _SOLID else state, box


def _state(picture: "Image") -> tuple[str, int]:
    """How a box looks, whatever its mark is made of, and the shade of its inside."""
    width, height = picture.size
    inside = picture.crop((round(0.24 * width), round(0.24 * height), round(0.76 * width), round(0.76 * height)))
    shades = inside.tobytes()
    darkest, lightest = min(shades), max(shades)
    if lightest - darkest > _CONTRAST:
        return TICKED, darkest
    if lightest < _PALE:
        return _SOLID, darkest
    has_outline = min(picture.tobytes()) < darkest - 20
    return UNTICKED if has_outline else "", darkest


def _squares_of(rules: list[Rectangle]) -> Iterator[Figure]:
    """Those that are drawn a side at a time."""
    sides = [rule for rule in rules if SMALLEST_BOX <= _side(rule) <= LARGEST_BOX]
    if len(sides) > 4 * _MOST_BOXES:
        return
    # A line's own thickness blurs its ends, so its middle is compared.
    middles = [
        ((left + right) / 2, (top + bottom) / 2, right - left > bottom - top) for left, top, right, bottom in sides
    ]
    levels = sorted((y, x, _side(side)) for (x, y, is_level), side in zip(middles, sides, strict=True) if is_level)
    uprights = {(round(x), round(y)) for x, y, is_level in middles if not is_level}

    def has_side(x: float, y: float) -> bool:
        return any((round(x) + across, round(y) + down) in uprights for across in (-1, 0, 1) for down in (-1, 0, 1))

    for top, x, length in levels:
        below = levels[bisect(levels, (top + 0.7 * length,)) : bisect(levels, (top + 1.3 * length,))]
        for bottom, other_x, _ in below:
            left = x - (bottom - top) / 2
            right = x + (bottom - top) / 2
            middle = (top + bottom) / 2
            if abs(x - other_x) < 1 and has_side(left, middle) and has_side(right, middle):
                yield Figure((left, top, right, bottom), "square")


def _apart(frames: list[Figure]) -> list[Figure]:
    """The outermost ones, without those that stand wall to wall, as the cells of a grid do."""
    outer: list[Figure] = []
    for frame in sorted(frames, key=lambda frame: -_side(frame.box)):
        if not any(_holds_middle(other.box, frame.box) for other in outer):
            outer.append(frame)
    return [one for one in outer if not any(other is not one and _overlap(one.box, other.box, 0.5) for other in outer)]


def _fits_text(box: Rectangle, index: WordIndex) -> bool:
    """Whether it stands on a line of text, is about as large as its letters, and holds none but a mark."""
    line = index.beside(_as_word("", box, 0))
    if any(word.text not in MARKS and _overlap(box, _box_of(word), -1) and len(word.text) < 4 for word in line):
        return False
    labels = [word for word in line if not _overlap(box, _box_of(word), -1)]
    is_covered = any(word.left < box[0] and box[2] < word.right and word.text not in MARKS for word in line)
    return not is_covered and any(0.55 < _side(box) / word.size < 2.6 and len(word.text) > 1 for word in labels)


def _has_label(box: Rectangle, index: WordIndex) -> bool:
    line = index.beside(_as_word("", box, 0))
    is_before = any(-1 < word.left - box[2] < 2.5 * word.size for word in line)
    return is_before or any(word.right < box[0] + 1 and not word.text.endswith(".") for word in line[-1:])


def _inside(box: Rectangle, index: WordIndex) -> list[Word]:
    return [word for word in index.between(box[1], box[3]) if box[0] < (word.left + word.right) / 2 < box[2]]


def _as_word(text: str, box: Rectangle, turn: int) -> Word:
    size, middle = min(_side(box), 10), (box[1] + box[3]) / 2
    return Word(text, box[0], middle - size / 2, box[2], middle + size / 2, size, turn=turn)


def _box_of(word: Word) -> Rectangle:
    return word.left, word.top, word.right, word.bottom


def _side(box: Rectangle) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _holds_middle(box: Rectangle, other: Rectangle) -> bool:
    return box[0] < (other[0] + other[2]) / 2 < box[2] and box[1] < (other[1] + other[3]) / 2 < box[3]


def _overlap(one: Rectangle, other: Rectangle, reach: float = 0) -> bool:
    across = one[0] - reach < other[2] and other[0] - reach < one[2]
    return across and one[1] - reach < other[3] and other[1] - reach < one[3]
