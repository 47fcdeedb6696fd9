"""Find the tick boxes in a picture. Tesseract takes them for letters, and loses which is ticked."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rag.parsers.pages.geometry import TICKED, UNTICKED
from rag.parsers.scans import ink
from rag.parsers.scans.ink import ACROSS, DOWN, Area, Grey, Mask

_OUTLINE = 200  # the shade below which a box's thin line is seen
_MOST_BOXES = 600


def find_boxes(page: Grey, height: int) -> list[tuple[str, Area]]:
    """Each as its sign and its place, on a straight page with white paper whose letters are `height` high."""
    dark = page < _OUTLINE
    # An empty box is the easiest to tell from a letter. The ticked ones are then known by their size.
    empty = [area for area in _frames(dark, height) if not _is_marked(page, area) and _stands_alone(dark, area, height)]
    sizes = Counter((right - left, bottom - top) for left, top, right, bottom in empty)
    areas = empty[:_MOST_BOXES]
    for (width, tall), _ in sizes.most_common(2):
        for area in _frames_of_size(dark, width, tall)[:_MOST_BOXES]:
            is_new = not any(abs(area[0] - other[0]) < width and abs(area[1] - other[1]) < tall for other in areas)
            if is_new and _stands_alone(dark, area, height):
                areas.append(area)
    # A square letter, such as 口, looks like a box, so one alone counts for nothing.
    return [(TICKED if _is_marked(page, area) else UNTICKED, area) for area in areas] if len(areas) > 1 else []


def _frames(dark: Mask, height: int) -> Iterator[Area]:
    levels, uprights = (ink.lines_along(dark, 0.7 * height, axis) for axis in (ACROSS, DOWN))
    near_corners = ink.grown(ink.grown(levels & uprights, 2 * height, DOWN), 2 * height, ACROSS)
    for blob in ink.blobs((levels | uprights) & near_corners):
        left, top = blob.min(0).tolist()
        right, bottom = blob.max(0).tolist()
        is_square = 0.75 * height < bottom - top < 2.6 * height and 0.8 < (right - left) / (bottom - top) < 1.25
        if is_square and _is_framed(dark[top : bottom + 1, left:right]):
            yield left, top, right, bottom + 1


def _frames_of_size(dark: Mask, width: int, tall: int) -> list[Area]:
    """Whatever is drawn over them."""
    # The middles of lines that are as long as a side.
    levels = ~ink.grown(~ink.grown(dark, 3, DOWN), width - 6, ACROSS)
    uprights = ~ink.grown(~ink.grown(dark, 3, ACROSS), tall - 6, DOWN)
    down, across = tall // 2 - 2, width // 2 - 2
    middles = np.roll(levels, down, DOWN) & np.roll(levels, -down, DOWN)
    middles &= np.roll(uprights, across, ACROSS) & np.roll(uprights, -across, ACROSS)
    centres = [np.rint(blob.mean(0)).astype(int).tolist() for blob in ink.blobs(middles) if np.ptp(blob, 0).max() < 12]
    corners = [(x - width // 2, y - tall // 2) for x, y in centres]
    return [(left, top, left + width, top + tall) for left, top in corners if left >= 0 and top >= 0]


def _is_framed(dark: Mask) -> bool:
    """Whether each side is a straight line from corner to corner, as those of D and O are not."""
    depth = max(4, len(dark) // 6)
    sides = [dark[:depth], dark[-depth:], dark[:, :depth].T, dark[:, -depth:].T]
    return all((side[:-1] | side[1:]).sum(ACROSS).max() >= 0.93 * (side.shape[1] - 3) for side in sides)


def _stands_alone(dark: Mask, area: Area, height: int) -> bool:
    """A letter has a neighbour close on one side."""
    left, top, right, bottom = area
    middle = slice((top + bottom) // 2, bottom)
    gap = max(3, height // 4)
    return (
        not dark[middle, max(left - gap, 0) : max(left - 2, 0)].any()
        and not dark[middle, right + 2 : right + gap].any()
    )


def _is_marked(page: Grey, area: Area) -> bool:
    left, top, right, bottom = area
    margin = round(0.27 * (bottom - top))
    return bool(np.mean(page[top + margin : bottom - margin, left + margin : right - margin] < ink.INK) > 0.06)


def with_overshoot(area: Area) -> Area:
    """What to wipe to be rid of a box: a tick runs over its top right corner."""
    left, top, right, bottom = area
    spill = (bottom - top) // 5
    return max(left - 2, 0), max(top - 2 * spill, 0), right + spill, bottom + 2
