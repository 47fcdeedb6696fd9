"""Excel workbooks."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from decimal import ROUND_HALF_UP, Decimal

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from rag.parsers import media
from rag.parsers.cleaning import sheet_blocks
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.office.package import Element, Package, attribute, child, count_of, every, name_of
from rag.parsers.office.pptx import shapes
from rag.parsers.protocol import Source

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}


class XlsxParser:
    """Reads the cells itself: openpyxl's reader gives up over a style that it does not know."""

    formats = (media.XLSX,)

    def parse(self, source: Source) -> ParsedDocument:
        blocks: list[Block] = []
        with closing(Package(source)) as package:
            main = package.main_part("xl/workbook.xml")
            workbook, links = package.xml(main), package.links(main)
            cells, sheets = _Cells(package, main, workbook), list(every(workbook, "sheet"))
            for done, sheet in enumerate(sheets, 1):
                part = links.get(attribute(sheet, "id"), ("", ""))[1]
                if part and (content := [*sheet_blocks(cells.rows(part)), *_beside_cells(package, part)]):
                    blocks += [Block("heading", sheet.get("name", ""), 2), *content]
                source.on_page(done, len(sheets))
        return ParsedDocument(media.XLSX, pages=[ParsedPage(None, blocks)])


def _beside_cells(package: Package, part: str) -> Iterator[Block]:
    for drawing in package.linked(part, "drawing"):
        yield from shapes(package, drawing)
    for comments in package.linked(part, "comments"):
        for comment in every(package.xml(comments), "comment"):
            yield Block("paragraph", f"{comment.get('ref')}: {_string(comment)}")


def _string(element: Element) -> str:
    text = "".join(piece.text or "" for piece in every(element, "t") if name_of(piece.getparent()) != "rPh")
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


class _Cells:
    def __init__(self, package: Package, main: str, workbook: Element) -> None:
        self.package = package
        self.strings = [
            _string(s) for part in package.linked(main, "sharedStrings") for s in package.stream(part, "si")
        ]
        styles = package.optional_xml(next(iter(package.linked(main, "styles")), ""))
        codes = {str(key): code for key, code in (dict.fromkeys(_EAST_ASIAN_DATES, "yyyy") | BUILTIN_FORMATS).items()}
        codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
        used = [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
        self.codes = {str(index): (code, is_date_format(code)) for index, code in enumerate(used) if code != "General"}
        self.epoch = (
            MAC_EPOCH if attribute(child(workbook, "workbookPr"), "date1904") in ("1", "true") else WINDOWS_EPOCH
        )

    def rows(self, part: str) -> Iterator[list[str]]:
        last = 0
        for row in self.package.stream(part, "row"):
            number = count_of(row.get("r", ""), 2**31, last + 1)
            if number > last + 1:
                yield []
            last = number
            yield self._row(row.iterchildren("{*}c"))

    def _row(self, cells: Iterable[Element]) -> list[str]:
        texts: list[str] = []
        column = 0
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell) and (text := self._text(cell)):
                texts += [*[""] * (column - 1 - len(texts)), text]
        return texts

    def _text(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("{*}v")
        if kind == "inlineStr":
            return _string(cell)
        if not value:  # a formula that no spreadsheet program has worked out yet
            formula = cell.findtext("{*}f")
            return f"={formula}" if formula and kind != "str" else ""
        try:
            if kind == "s":
                return self.strings[int(value)]
            if kind == "n":
                return self._number(float(value), *self.codes.get(cell.get("s", "0"), ("", False)))
        except (ValueError, IndexError, ArithmeticError):
            return "" if kind == "s" else value
        return ("TRUE" if value == "1" else "FALSE") if kind == "b" else value

    def _number(self, number: float, code: str, is_date: bool) -> str:
        if is_date:
            return _moment(from_excel(number, self.epoch, timedelta=is_timedelta_format(code)))
        code = re.sub(r"[_*].|\[(?!\$)[^\]]*\]", "", code.partition(";")[0])
        currency = "".join(re.findall(r"(?<!\[)[$€£¥₹]", code)[:1])
        digits = re.sub(r'"[^"]*"|\\.|\[[^\]]*\]', "", code)
        if "%" in digits:
            number *= 100
        text = f"{number:.15g}"
        if (shown := re.search(r"[0#]\.(0+)(?![0#E])", digits)) and "e" not in text:
            text = str(Decimal(text).quantize(Decimal(10) ** -len(shown[1]), ROUND_HALF_UP))
        elif re.fullmatch("0+", digits) and text.isdecimal():
            text = text.zfill(len(digits))
        return currency + text + "%" * ("%" in digits)


def _moment(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).partition(".")[0].removesuffix(" 00:00:00")
