"""Word documents."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from email import message_from_bytes

from rag.parsers import media
from rag.parsers.appearance import Appearance, box, in_font
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.elements import Element, attribute, child, count_of, every, is_on, name_of
from rag.parsers.equations import omml
from rag.parsers.grid import Cell, cell_text, nested_table_blocks
from rag.parsers.ocr import Ocr
from rag.parsers.office.drawing import Drawing
from rag.parsers.office.numbering import Numbering
from rag.parsers.office.package import HEIGHTS, Package
from rag.parsers.office.pictures import read_pictures
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "instrText", "rt"}
_PLAIN = Appearance()
_NOTES = ("footnote", "endnote", "comment")
_UNREADABLE = {
    **dict.fromkeys(["object", "contentPart", "subDoc"], Omission.OBJECT),
    "imagedata": Omission.PICTURE,
}


class DocxParser:
    formats = (media.DOCX,)

    def parse(self, source: Source) -> ParsedDocument:
        with closing(Package(source)) as package:
            reader = _Reader(package)
            page = ParsedPage(None, reader.read())
            if not page.blocks:
                page = read_pictures(package, reader.pictures(), Ocr(source))
                reader.omitted.discard(Omission.PICTURE)
        page.warning = f"{page.warning} {warning_of(reader.omitted)}".strip()
        return ParsedDocument(media.DOCX, pages=[page])


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.main = package.main_part("word/document.xml")
        self.links = package.links(self.main)
        self.styles = {attribute(style, "styleId"): style for style in every(self._part("styles"), "style")}
        self.numbering = Numbering(self._part("numbering"))
        self.notes = {
            (kind, attribute(note, "id")): note for kind in _NOTES for note in every(self._part(kind + "s"), kind)
        }
        self.cited: list[tuple[str, Element]] = []
        self.omitted: set[Omission] = set()
        self.drawing = Drawing(package, self.main, self.omitted)
        self.style_appearances: dict[tuple[str, str], Appearance] = {}

    def _part(self, kind: str) -> Element:
        return self.package.optional_xml(next(iter(self.package.linked(self.main, kind)), ""))

    def read(self) -> list[Block]:
        body = list(self._blocks(self.package.xml(self.main)))
        # Notes go last, as in print, under the numbers that the text gives them.
        notes = [Block("paragraph", label + cell_text(self._blocks(note))) for label, note in self.cited]
        had_pictures = Omission.PICTURE in self.omitted
        blocks = [*self._margin("header"), *body, *notes, *self._margin("footer")]
        if not had_pictures:
            self.omitted.discard(Omission.PICTURE)  # a logo in the margin is no loss
        return blocks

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
            elif name == "sdt" and _is_unfilled(element) and not any(True for _ in every(element, "tbl")):
                continue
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
            pasted = [content for content in contents if isinstance(content, bytes)]
            return [block for content in pasted for block in page_blocks(content, self.omitted)]
        if part.endswith(("htm", "html", ".txt")):
            return page_blocks(self.package.read(part), self.omitted)
        self.omitted.add(Omission.OBJECT)
        return []

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        floating: list[Block] = []
        style_id = attribute(child(paragraph, "pPr", "pStyle"), "val")
        text = self._inline(paragraph, style_id, floating)
        styles = self._inherited(style_id)
        settings = [child(owner, "pPr") for owner in (paragraph, *styles)]

        def setting(*path: str) -> str:
            return next(filter(None, (attribute(child(one, *path), "val") for one in settings)), "")

        # An item that is struck out keeps its number, and one that is deleted or hidden gives it up.
        is_gone = any(child(paragraph, "pPr", "rPr", mark) is not None for mark in ("del", "moveFrom", "vanish"))
        label = ""
        if text.strip() or not is_gone:
            label = self.numbering.next_label(setting("numPr", "numId"), count_of(setting("numPr", "ilvl"), 8, 0))
        if text.strip():
            text = label + text
            level = count_of(setting("outlineLvl"), 9, 9) + 1
            style_name = attribute(child(self.styles.get(style_id), "name"), "val") or style_id
            if named := re.match(r"title$|heading ?(\d)", style_name, re.I):
                level = int(named[1] or 1)
            yield Block("heading", text, level) if level < 10 and len(text) < 300 else Block("paragraph", text)
        yield from floating

    def _inherited(self, style_id: str) -> list[Element]:
        """A style, and then those that it is based on."""
        styles: list[Element] = []
        while style_id and (style := self.styles.get(style_id)) is not None and len(styles) < 10:
            styles.append(style)
            style_id = attribute(child(style, "basedOn"), "val")
        return styles

    def _inline(self, element: Element, style_id: str, floating: list[Block]) -> str:
        """`style_id` is the paragraph's."""
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name in ("del", "moveFrom") and len(element):
            self.omitted.add(Omission.STRUCK)
        if name == "instrText" and re.match(r"\s*EQ\s", element.text or "", re.I):
            self.omitted.add(Omission.EQUATION)
        if name in _SIGNS or name in _UNSEEN:
            return _SIGNS.get(name, "")
        if name in _UNREADABLE:
            self.omitted.add(_UNREADABLE[name])
            return ""
        if name.endswith("Reference"):
            return self._cite(name.removesuffix("Reference"), attribute(element, "id"))
        match name:
            case "oMath":
                return omml(element, lambda run: self._inline(run, style_id, floating))
            case "sym":
                return in_font(chr(int(attribute(element, "char")[-4:] or "20", 16)), attribute(element, "font"))
            case "ffData":
                return _legacy_field(element)
            case "sdt" if (state := _control_state(element)) is not None:
                return state
            case "txbxContent":
                floating += self._blocks(element)
                return ""
            case "chart" | "relIds":
                floating += self.drawing.embedded(element)
            case "pic":
                self.drawing.note_picture(element)
        appearance = self._appearance(element, style_id) if name == "r" else _PLAIN
        if appearance.hidden or appearance.struck:
            return appearance.read("".join(text.text or "" for text in every(element, "t")), self.omitted)
        parts = element[:1] if name == "AlternateContent" else element
        separator = "\n" if name == "oMathPara" else ""
        return appearance.read(separator.join(self._inline(part, style_id, floating) for part in parts), self.omitted)

    def _appearance(self, run: Element, paragraph_style: str) -> Appearance:
        settings = next(reversed(run.findall("{*}rPr")), None)  # in an equation, the first is the equation's own
        style_ids = paragraph_style, attribute(child(settings, "rStyle"), "val")
        if style_ids not in self.style_appearances:
            appearance = _PLAIN
            for style_id in style_ids:
                for style in reversed(self._inherited(style_id)):
                    appearance = _changed(appearance, child(style, "rPr"))
            self.style_appearances[style_ids] = appearance
        return _changed(self.style_appearances[style_ids], settings)

    def _cite(self, kind: str, note_id: str) -> str:
        note = self.notes.pop((kind, note_id), None)
        if note is None:
            return ""
        mark = "" if kind == "comment" else f"[{1 + sum(bool(label) for label, _ in self.cited)}]"
        self.cited.append((mark and f"{mark} ", note))
        return mark

    def _table(self, table: Element) -> list[Block]:
        rows: list[list[Cell]] = []
        above: dict[int, tuple[list[Cell], int]] = {}  # by column: the row and the place where its last cell began
        for row in _own(table, "tr"):
            if child(row, "trPr", "del") is not None:
                self.omitted.add(Omission.STRUCK)
                continue
            column = count_of(attribute(child(row, "trPr", "gridBefore"), "val"), 63, 0)
            cells, beginnings = [Cell([])] * column, {}
            for cell in _own(row, "tc"):
                span = count_of(attribute(child(cell, "tcPr", "gridSpan"), "val"), 63)
                if _continues(cell, "vMerge") and column in above:
                    owner, place = beginnings[column] = above[column]
                    owner[place] = replace(owner[place], rows=owner[place].rows + 1)
                elif _continues(cell, "hMerge") and cells:
                    cells[-1] = replace(cells[-1], columns=cells[-1].columns + span)
                else:
                    beginnings[column] = cells, len(cells)
                    control = cell.getparent().getparent()
                    is_blank = _is_unfilled(control) or child(cell, "tcPr", "cellDel") is not None
                    cells.append(Cell([] if is_blank else list(self._blocks(cell)), span))
                column += span
            rows.append(cells)
            above = beginnings
        return nested_table_blocks(rows)


def _changed(appearance: Appearance, settings: Element | None) -> Appearance:
    if settings is None:
        return appearance
    if strikes := list(settings.iterchildren("{*}strike", "{*}dstrike")):
        appearance = replace(appearance, struck=any(map(is_on, strikes)))
    for setting in settings.iterchildren("{*}vanish", "{*}vertAlign", "{*}rFonts"):
        if name_of(setting) == "vanish":
            appearance = replace(appearance, hidden=is_on(setting))
        elif name_of(setting) == "vertAlign":
            appearance = replace(appearance, height=HEIGHTS.get(attribute(setting, "val"), 0))
        elif font := attribute(setting, "ascii"):
            appearance = replace(appearance, font=font)
    return appearance


def _is_unfilled(control: Element) -> bool:
    """Whether a content control still shows its prompt, which is no answer."""
    return is_on(child(control, "sdtPr", "showingPlcHdr"))


def _control_state(control: Element) -> str | None:
    """What a content control says, where that is not the text in it."""
    checkbox = child(control, "sdtPr", "checkbox")
    if checkbox is not None:
        return box(is_on(child(checkbox, "checked")))
    return " " if _is_unfilled(control) else None


def _legacy_field(field: Element) -> str:
    """A box or a list from Word 2003's forms, whose state is not in the text."""
    checkbox = child(field, "checkBox")
    if checkbox is not None:
        checked = child(checkbox, "checked")
        return box(is_on(child(checkbox, "default") if checked is None else checked))
    entries = [attribute(entry, "val") for entry in every(field, "listEntry")]
    chosen = attribute(child(field, "ddList", "result"), "val") or attribute(child(field, "ddList", "default"), "val")
    return f" {entries[count_of(chosen, len(entries) - 1, 0)]} " if entries else ""


def _continues(cell: Element, merge: str) -> bool:
    mark = child(cell, "tcPr", merge)
    return mark is not None and attribute(mark, "val") != "restart"


def _own(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, also inside content controls, but not those of an inner table."""
    for element in parent:
        yield from [element] if name_of(element) == name else _own(element, name)
