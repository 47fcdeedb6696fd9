"""Read a picture of a page whole: its running text, its tick boxes, its tables, and the words in its frames."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from PIL.Image import Image

from rag.parsers.pages.geometry import BOX_SIGNS
from rag.parsers.scans.boxes import find_boxes, with_overshoot
from rag.parsers.scans.cells import read_strays, read_table
from rag.parsers.scans.grids import Grid, find_grids, find_strays
from rag.parsers.scans.ink import on_white
from rag.parsers.scans.pictures import without_parts
from rag.parsers.scans.scan import DOUBTFUL, SURE, Scan, ScannedTable
from rag.parsers.scans.sheet import Sheet, straighten

if TYPE_CHECKING:
    from rag.parsers.ocr import Ocr


def read_layout(ocr: "Ocr", image: Image) -> Scan:
    """The running text, and then what Tesseract cannot read by itocr."""
    first_language = ocr.language
    scan = ocr.running_text(image)
    sheet = cache(lambda turn: straighten(image.rotate(-90 * turn, expand=True)))
    if upright := sheet(scan.turn):
        scan = _with_boxes(ocr, scan, image, upright)
    scan = _with_tables(ocr, scan, image, sheet, first_language)
    upright = sheet(scan.turn)
    if upright and scan.confidence >= SURE:
        strays = find_strays(upright, [word.box.turned(scan.turn) for word in scan.words])
        for word in read_strays(strays, partial(ocr.recognise_cells, ocr.language)):
            scan.add_word(*word)
    return scan


def _with_boxes(ocr: "Ocr", scan: Scan, image: Image, sheet: Sheet) -> Scan:
    """Read again without the tick boxes, and put them back as signs."""
    boxes = find_boxes(on_white(sheet.grey, 3 * sheet.line_height), sheet.line_height)
    if not boxes:
        return scan
    wiped = without_parts(image, [sheet.on_page(with_overshoot(area)).turned(-scan.turn) for _, area in boxes])
    # A form is read as one block, or the gaps in its lines would be taken for gutters.
    is_form = len(scan.words) < 40 * len(boxes)
    scan = ocr.recognise(wiped, ocr.language, scan.turn, "6" if is_form else "3")
    for sign, area in sorted(boxes, key=lambda box: box[1]):
        scan.add_word(sign, sheet.on_page(area), SURE)
    return scan


def _with_tables(
    ocr: "Ocr", scan: Scan, image: Image, sheet: Callable[[int], Sheet | None], first_language: str
) -> Scan:
    # Where a table is all there is, nothing has shown yet which way up the picture is, or in what language.
    languages = list(dict.fromkeys([first_language, ocr.language]))
    turns = [scan.turn] if scan.confidence >= DOUBTFUL and not scan.sideways else [0, 1, 3, 2]
    for turn in turns:
        turned = sheet(turn)
        if not turned or not (grids := find_grids(turned)):
            break
        readings = {language: _read_tables(ocr, grids, language) for language in languages}
        language = max(readings, key=lambda one: sum(found.confidence for found in readings[one]))
        tables = [found for found in readings[language] if _is_believable(found, scan)]
        is_mostly_table = len(scan.words) < 3 * sum(len(found.words) for found in tables)
        if is_mostly_table and (language, turn) != (ocr.language, scan.turn):
            scan = ocr.recognise(image, language, turn)
            ocr.language = language
        if turn == scan.turn:
            scan.has_lost_cells = any(one.table.is_ruled and one not in tables for one in readings[language])
            for found in tables:
                scan.add_table(found)
        if tables:
            break
    return scan


def _read_tables(ocr: "Ocr", grids: list[Grid], language: str) -> list[ScannedTable]:
    return [table for grid in grids if (table := read_table(grid, partial(ocr.recognise_cells, language)))]


def _is_believable(found: ScannedTable, page: Scan) -> bool:
    """Columns without rules may be chance, so they must read nearly as well as the page does."""
    if found.table.is_ruled:
        return found.confidence >= DOUBTFUL
    keeps_boxes = sum(text in BOX_SIGNS for text, _, _ in found.words) >= page.boxes_in(found.box)
    return keeps_boxes and found.confidence >= max(DOUBTFUL, page.confidence - 12)
