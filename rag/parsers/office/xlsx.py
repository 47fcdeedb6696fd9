"""Excel workbooks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from rag.parsers import media
from rag.parsers.appearance import Appearance
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.elements import Element, attribute, child, count_of, every, is_on, is_true, name_of
from rag.parsers.grid import Row, merged, sheet_blocks
from rag.parsers.office.drawing import Drawing
from rag.parsers.office.number_formats import shown
from rag.parsers.office.package import HEIGHTS, Package
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_LAST_COLUMN = 16_384
_FORMATS = {
    **dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd"),  # East Asian dates
    **dict.fromkeys([32, 33], "h:mm:ss"),
    **BUILTIN_FORMATS,
    44: '"$"#,##0.00',  # openpyxl's copy of this one lacks its semicolons
}

# Pieces of text, each with its own font, or with None for the font of its cell.
RichText = list[tuple[str, Appearance | None]]


class XlsxParser:
    """Reads the cells itself: openpyxl's reader gives up over a style that it does not know."""

    formats = (media.XLSX,)

    def parse(self, source: Source) -> ParsedDocument:
        blocks: list[Block] = []
        omitted: set[Omission] = set()
        with closing(Package(source)) as package:
            main = package.main_part("xl/workbook.xml")
            workbook, links = package.xml(main), package.links(main)
            cells = _Cells(package, main, workbook, omitted)
            sheets = list(every(workbook, "sheet"))
            for done, sheet in enumerate(sheets, 1):
                part = links.get(attribute(sheet, "id"), ("", ""))[1]
                if sheet.get("state", "visible") != "visible":
                    omitted.add(Omission.HIDDEN)
                elif part and (content := [*sheet_blocks(_rows(cells, part)), *_beside_cells(cells, part)]):
                    blocks += [Block("heading", sheet.get("name", ""), 2), *content]
                source.on_page(done, len(sheets))
        return ParsedDocument(media.XLSX, pages=[ParsedPage(None, blocks, warning_of(omitted))])


def _rich_text(element: Element) -> RichText:
    pieces: RichText = []
    for piece in every(element, "t"):
        if name_of(piece.getparent()) != "rPh":
            font = child(piece.getparent(), "rPr")
            text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), piece.text or "")
            pieces.append((text, None if font is None else _appearance(font)))
    return pieces


def _appearance(font: Element) -> Appearance:
    return Appearance(
        struck=is_on(child(font, "strike")),
        height=HEIGHTS.get(attribute(child(font, "vertAlign"), "val"), 0),
        font=attribute(child(font, "name"), "val") or attribute(child(font, "rFont"), "val"),
    )


class _Cells:
    def __init__(self, package: Package, main: str, workbook: Element, omitted: set[Omission]) -> None:
        self.package, self.omitted = package, omitted
        self.strings = [
            _rich_text(s) for part in package.linked(main, "sharedStrings") for s in package.stream(part, "si")
        ]
        styles = package.optional_xml(next(iter(package.linked(main, "styles")), ""))
        codes = {str(key): code for key, code in _FORMATS.items()}
        codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
        fonts = {str(index): _appearance(font) for index, font in enumerate(styles.iterfind("{*}fonts/*"))}
        self.styles = {
            str(index): (codes.get(style.get("numFmtId", ""), ""), fonts.get(style.get("fontId", ""), Appearance()))
            for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        }
        self.epoch = MAC_EPOCH if is_true(attribute(child(workbook, "workbookPr"), "date1904")) else WINDOWS_EPOCH
        # Programs that write formulas without working them out ask for this, and may save 0 for each.
        self.awaits_calculation = is_true(attribute(child(workbook, "calcPr"), "fullCalcOnLoad"))

    def row(self, row: Element) -> Row:
        texts: Row = []
        column = 0
        for cell in row.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell) and (text := self._text(cell)):
                texts += [""] * (column - 1 - len(texts))
                texts.append(text)
        return texts

    def read(self, text: RichText, font: Appearance) -> str:
        return "".join((own_font or font).read(piece, self.omitted) for piece, own_font in text)

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        value = cell.findtext("{*}v")
        formula = cell.findtext("{*}f")
        code, font = self.styles.get(cell.get("s", "0")) or ("", Appearance())
        if kind == "inlineStr":
            return self.read(_rich_text(cell), font)
        if kind == "s":
            index = count_of(value or "", len(self.strings), len(self.strings))
            return self.read(self.strings[index], font) if index < len(self.strings) else ""
        if formula is not None and self._lacks_result(kind, value):
            self.omitted.add(Omission.FORMULA)
            value = f"={formula}" if formula else ""
        elif value and kind == "b":
            value = "TRUE" if is_true(value) else "FALSE"
        elif value and kind == "n":
            value = self._number(value, code)
        return font.read(value or "", self.omitted)

    def _lacks_result(self, kind: str, value: str | None) -> bool:
        if value == "0":
            return self.awaits_calculation and kind == "n"
        return value is None or (not value and kind != "str")

    def _number(self, value: str, code: str) -> str:
        try:
            return shown(float(value), code, self.epoch) if code not in ("", "General") else f"{float(value):.15g}"
        except (ValueError, ArithmeticError):
            return value


def _rows(cells: _Cells, part: str) -> Iterator[Row]:
    rows: dict[int, Row] = {}
    hidden_rows: set[int] = set()
    hidden_columns: set[int] = set()
    areas: list[str] = []
    number = 0
    is_filtered = any(_has_filter(cells.package.xml(table)) for table in cells.package.linked(part, "table"))
    for element in cells.package.stream(part, "col", "row", "mergeCell", "filterColumn", "oleObject", "control"):
        name = name_of(element)
        # A folded group or a filter is only a view of the table, so its rows count.
        is_hidden = is_true(element.get("hidden", "")) and element.get("outlineLevel", "0") == "0"
        if name == "row":
            number = count_of(element.get("r", ""), 2**31, number + 1)
            if row := cells.row(element):
                rows[number] = row
            if is_hidden:
                hidden_rows.add(number)
        elif name == "col" and is_hidden:
            first, last = (count_of(element.get(end, ""), _LAST_COLUMN) for end in ("min", "max"))
            hidden_columns.update(range(first - 1, last))
        elif name == "mergeCell":
            areas.append(element.get("ref", ""))
        elif name == "filterColumn":
            is_filtered = is_filtered or len(element) > 0
        elif name in ("oleObject", "control"):
            cells.omitted.add(Omission.OBJECT)
    _merge(rows, areas)
    for number, row in rows.items():
        seen = [text for column, text in enumerate(row) if column not in hidden_columns] if hidden_columns else row
        if number in hidden_rows and not is_filtered:
            seen = []
        if seen is not row and sum(map(bool, seen)) < sum(map(bool, row)):
            cells.omitted.add(Omission.HIDDEN)
        if number - 1 not in rows and number - 1 not in hidden_rows:
            yield []
        if seen:
            yield seen


def _has_filter(table: Element) -> bool:
    return any(len(column) for column in every(table, "filterColumn"))


def _merge(rows: dict[int, Row], areas: list[str]) -> None:
    """Put each merged cell's text in all its places, as far as the sheet has content."""
    numbers = sorted(rows)
    width = max(map(len, rows.values()), default=0)
    for area in areas:
        if not re.fullmatch(r"[A-Z]{1,3}\d+:[A-Z]{1,3}\d+", area):
            continue
        left, top, right, bottom = range_boundaries(area)
        if left > len(rows.get(top, [])):
            continue
        text = merged(rows[top][left - 1])
        right = max(min(right, width), left)
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            row = rows[number]
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)


def _beside_cells(cells: _Cells, part: str) -> Iterator[Block]:
    package = cells.package
    for drawing in package.linked(part, "drawing"):
        yield from Drawing(package, drawing, cells.omitted).blocks()
    for comments in package.linked(part, "comments"):
        for comment in every(package.xml(comments), "comment"):
            yield Block("paragraph", f"{comment.get('ref')}: {cells.read(_rich_text(comment), Appearance())}")
