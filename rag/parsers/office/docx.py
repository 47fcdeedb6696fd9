"""Word documents."""

import re
from collections.abc import Iterator
from contextlib import closing
from email import message_from_bytes

from rag.parsers import media
from rag.parsers.cleaning import cell_text, nested_table_blocks, raised
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.ocr import Ocr
from rag.parsers.office import drawing
from rag.parsers.office.numbering import Numbering
from rag.parsers.office.package import Element, Package, attribute, child, count_of, every, name_of
from rag.parsers.office.pictures import read_pictures
from rag.parsers.protocol import Source

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "instrText", "rt"}
_NOTES = ("footnote", "endnote", "comment")
# The Symbol font has Greek letters and signs in the places of Latin ones.
_SYMBOLS = dict(
    zip("abcdefghiklmnpqrstuwxyzDFGLPQSWY£³´±¹»®°¥", "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ≤≥×±≠≈→°∞", strict=True)
)


class DocxParser:
    formats = (media.DOCX,)

    def parse(self, source: Source) -> ParsedDocument:
        with closing(Package(source)) as package:
            reader = _Reader(package)
            page = ParsedPage(None, reader.read())
            if not page.blocks:
                page = read_pictures(package, reader.pictures(), Ocr(source))
        return ParsedDocument(media.DOCX, pages=[page])


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package, self.main = package, package.main_part("word/document.xml")
        self.links = package.links(self.main)
        self.styles = {attribute(style, "styleId"): style for style in every(self._part("styles"), "style")}
        self.numbering = Numbering(self._part("numbering"))
        self.notes = {
            (kind, attribute(note, "id")): note for kind in _NOTES for note in every(self._part(kind + "s"), kind)
        }
        self.cited: list[tuple[str, Element]] = []

    def _part(self, kind: str) -> Element:
        return self.package.optional_xml(next(iter(self.package.linked(self.main, kind)), ""))

    def read(self) -> list[Block]:
        body = list(self._blocks(self.package.xml(self.main)))
        # Notes go last, as in print, under the numbers that the text gives them.
        notes = [Block("paragraph", label + cell_text(self._blocks(note))) for label, note in self.cited]
        return [*self._margin("header"), *body, *notes, *self._margin("footer")]

    def pictures(self) -> list[str]:
        shown = every(self.package.xml(self.main), "blip", "imagedata")
        ids = dict.fromkeys(attribute(picture, "embed") or attribute(picture, "id") for picture in shown)
        return [self.links[link_id][1] for link_id in ids if link_id in self.links]

    def _margin(self, kind: str) -> list[Block]:
        parts = self.package.linked(self.main, kind)
        texts = dict.fromkeys(block.text for part in parts for block in self._blocks(self.package.xml(part)))
        return [Block("paragraph", text) for text in texts if any(map(str.isalpha, text))]

    def _blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent[:1] if name_of(parent) == "AlternateContent" else parent:
            name = name_of(element)
            if name == "p":
                yield from self._paragraph(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name == "altChunk":
                yield from self._pasted(attribute(element, "id"))
            elif name not in _UNSEEN:
                yield from self._blocks(element)

    def _pasted(self, link_id: str) -> list[Block]:
        """Programs that export to Word often wrap a web page."""
        from rag.parsers.html import page_blocks

        part = self.links.get(link_id, ("", ""))[1]
        if part.endswith((".mht", ".mhtml")):
            pages = [
                p for p in message_from_bytes(self.package.read(part)).walk() if p.get_content_type() == media.HTML
            ]
            contents = [page.get_payload(decode=True) for page in pages]
            return [block for content in contents if isinstance(content, bytes) for block in page_blocks(content)]
        return page_blocks(self.package.read(part)) if part.endswith(("htm", "html", ".txt")) else []

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        floating: list[Block] = []
        if (text := self._inline(paragraph, floating)).strip():
            settings, names = self._settings(paragraph)

            def setting(*path: str) -> str:
                return next(filter(None, (attribute(child(one, *path), "val") for one in settings)), "")

            text = self.numbering.next_label(setting("numPr", "numId"), count_of(setting("numPr", "ilvl"), 8, 0)) + text
            level = count_of(setting("outlineLvl"), 9, 9) + 1
            if named := re.match(r"title$|heading ?(\d)", names[0] if names else "", re.I):
                level = int(named[1] or 1)
            yield Block("heading", text, level) if level < 10 and len(text) < 300 else Block("paragraph", text)
        yield from floating

    def _settings(self, paragraph: Element) -> tuple[list[Element | None], list[str]]:
        """A paragraph's own settings, then those of the styles that it inherits, and the names of these."""
        settings = [child(paragraph, "pPr")]
        names: list[str] = []
        style_id = attribute(child(paragraph, "pPr", "pStyle"), "val")
        while style_id and len(names) < 10:
            style = self.styles.get(style_id)
            settings.append(child(style, "pPr"))
            names.append(attribute(child(style, "name"), "val") or style_id)
            style_id = attribute(child(style, "basedOn"), "val")
        return settings, names

    def _inline(self, element: Element, floating: list[Block]) -> str:
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name in _SIGNS or name in _UNSEEN:
            return _SIGNS.get(name, "")
        if name == "oMath":
            return drawing.equation(element)
        if name == "sym" and attribute(element, "font") == "Symbol":
            return _SYMBOLS.get(chr(int(attribute(element, "char")[-2:] or "0", 16)), "")
        if name.endswith("Reference"):
            return self._cite(name.removesuffix("Reference"), attribute(element, "id"))
        if name == "txbxContent":
            floating += self._blocks(element)
            return ""
        if name in ("chart", "relIds"):
            floating += drawing.embedded(element, self.package, self.links)
        settings = child(element, "rPr") if name == "r" else None
        if (hidden := child(settings, "vanish")) is not None and attribute(hidden, "val") not in ("0", "false"):
            return ""
        text = "".join(
            self._inline(part, floating) for part in (element[:1] if name == "AlternateContent" else element)
        )
        return raised(text) if attribute(child(settings, "vertAlign"), "val") == "superscript" else text

    def _cite(self, kind: str, note_id: str) -> str:
        if (note := self.notes.pop((kind, note_id), None)) is None:
            return ""
        mark = "" if kind == "comment" else f"[{1 + sum(bool(label) for label, _ in self.cited)}]"
        self.cited.append((mark and f"{mark} ", note))
        return mark

    def _table(self, table: Element) -> list[Block]:
        rows = []
        for row in _own(table, "tr"):
            if child(row, "trPr", "del") is None:
                cells: list[list[Block]] = [[]] * count_of(attribute(child(row, "trPr", "gridBefore"), "val"), 63, 0)
                for cell in _own(row, "tc"):
                    span = count_of(attribute(child(cell, "tcPr", "gridSpan"), "val"), 63)
                    cells += [list(self._blocks(cell)), *[[]] * (span - 1)]
                rows.append(cells)
        return nested_table_blocks(rows)


def _own(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, also inside content controls, but not those of an inner table."""
    for element in parent:
        yield from [element] if name_of(element) == name else _own(element, name)
