"""OpenDocument text, slides and spreadsheets."""

from collections.abc import Iterator
from contextlib import closing

from rag.parsers import media
from rag.parsers.cleaning import cell_text, nested_table_blocks, raised, sheet_blocks
from rag.parsers.document import Block, ParsedDocument, ParsedPage, UnreadableFile
from rag.parsers.office.package import Element, Package, attribute, child, count_of, every, name_of, resolve
from rag.parsers.protocol import Source

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_UNSEEN = {
    "tracked-changes",
    "binary-data",
    "ruby-text",
    "page-number",
    "desc",
    "creator",
    "forms",
    "index-title-template",
}
_ROW_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}
_MOST_REPEATS = 1000  # sheets repeat an empty row or cell up to their very edge


class OpenDocumentParser:
    formats = (media.ODT, media.ODP, media.ODS)

    def parse(self, source: Source) -> ParsedDocument:
        with closing(Package(source)) as package:
            if any(True for _ in every(package.optional_xml("META-INF/manifest.xml"), "encryption-data")):
                raise UnreadableFile("The file is locked with a password. Save a copy without it and add that.")
            content = package.xml("content.xml")
            reader = _Reader(package, content)
            if source.media_type == media.ODP:
                slides = content.iterfind("{*}body/*/{*}page")
                pages = [ParsedPage(number, reader.with_notes(slide)) for number, slide in enumerate(slides, 1)]
            else:
                blocks = [block for body in content.iterfind("{*}body") for block in reader.with_notes(body)]
                if source.media_type == media.ODT:
                    blocks = [*reader.margin("header"), *blocks, *reader.margin("footer")]
                pages = [ParsedPage(None, blocks)]
        return ParsedDocument(source.media_type, pages=pages)


class _Reader:
    def __init__(self, package: Package, content: Element) -> None:
        self.package, self.shared_styles = package, package.optional_xml("styles.xml")
        self.styles = {attribute(s, "name"): s for part in (self.shared_styles, content) for s in every(part, "style")}
        self.notes: list[Block] = []

    def with_notes(self, element: Element) -> list[Block]:
        self.notes = []
        return list(self._blocks(element)) + self.notes

    def margin(self, kind: str) -> list[Block]:
        return list(dict.fromkeys(block for part in every(self.shared_styles, kind) for block in self._blocks(part)))

    def _blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            name = name_of(element)
            if name in ("p", "h"):
                yield from self._paragraph(element)
            elif name == "table":
                yield from self._table(element)
            elif name == "annotation":
                self.notes += self._blocks(element)
            elif (
                name == "object" and (part := resolve("", attribute(element, "href") + "/content.xml")) in self.package
            ):
                yield from self._object(self.package.xml(part))
            elif name == "frame" and attribute(element, "class") == "title":
                yield Block("heading", cell_text(self._blocks(element)), 2)
            elif name not in _UNSEEN:
                yield from self._blocks(element)

    def _object(self, content: Element) -> list[Block]:
        """A chart or an equation."""
        for inner in list(every(content, "object")):
            inner.clear()
        if name_of(content) == "math":
            return [Block("paragraph", content.findtext(".//{*}annotation") or " ".join(content.itertext()))]
        return list(self._blocks(content))

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        floating: list[Block] = []
        text, style = self._inline(paragraph, floating), attribute(paragraph, "style-name")
        if name_of(paragraph) == "h" or "Title" in (style, attribute(self.styles.get(style), "parent-style-name")):
            yield Block("heading", text, count_of(attribute(paragraph, "outline-level"), 6))
        elif text.strip():
            starts_item = name_of(paragraph.getparent()) == "list-item" and paragraph.getprevious() is None
            yield Block("paragraph", "• " * starts_item + text)
        yield from floating

    def _inline(self, parent: Element, floating: list[Block]) -> str:
        parts = [(parent.text or "").replace("\n", " ")]
        for element in parent:
            name = name_of(element)
            if name == "note":
                parts.append(f"[{element.findtext('{*}note-citation', '')}]")
                self.notes.append(Block("paragraph", f"{parts[-1]} {cell_text(self._blocks(element))}"))
            elif name == "annotation":
                self.notes += self._blocks(element)
            elif ":drawing:" in str(element.tag):
                floating += self._blocks(element)
            elif name not in _UNSEEN:
                text = _SIGNS.get(name) or self._inline(element, floating)
                style = child(self.styles.get(attribute(element, "style-name")), "text-properties")
                parts.append(raised(text) if attribute(style, "text-position").startswith(("super", "33%")) else text)
            parts.append((element.tail or "").replace("\n", " "))
        return "".join(parts)

    def _table(self, table: Element) -> list[Block]:
        rows = list(self._rows(table))
        if name_of(table.getparent()) != "spreadsheet":
            return nested_table_blocks(rows)
        blocks = sheet_blocks([cell_text(cell) for cell in row] for row in rows)
        blocks += [block for shapes in table.iterfind("{*}shapes") for block in self._blocks(shapes)]
        return [Block("heading", attribute(table, "name"), 2), *blocks] if blocks else []

    def _rows(self, parent: Element) -> Iterator[list[list[Block]]]:
        for row in parent:
            if name_of(row) in _ROW_GROUPS:
                yield from self._rows(row)
            elif name_of(row) == "table-row":
                cells: list[list[Block]] = []
                for cell in row:
                    cells += [list(self._blocks(cell))] * count_of(
                        attribute(cell, "number-columns-repeated"), _MOST_REPEATS
                    )
                while cells and not cells[-1]:
                    cells.pop()
                yield from [cells] * (count_of(attribute(row, "number-rows-repeated"), _MOST_REPEATS) if cells else 1)
