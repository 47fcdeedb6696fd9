"""OpenDocument text, slides and spreadsheets."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from rag.parsers import media
from rag.parsers.appearance import Appearance, box
from rag.parsers.document import Block, ParsedDocument, ParsedPage, UnreadableFile
from rag.parsers.elements import Element, attribute, child, count_of, every, is_true, name_of
from rag.parsers.equations import mathml
from rag.parsers.grid import Cell, cell_text, lay_out, nested_table_blocks, sheet_blocks
from rag.parsers.office.package import Package, resolve
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_UNSEEN = {
    "tracked-changes",
    "placeholder",
    "binary-data",
    "ruby-text",
    "page-number",
    "desc",
    "creator",
    "forms",
    "index-title-template",
}
_ROW_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}
_PLAIN = Appearance()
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
                pages = [reader.page([slide], number) for number, slide in enumerate(slides, 1)]
            else:
                margins = source.media_type == media.ODT
                header, footer = (reader.margin(kind) if margins else [] for kind in ("header", "footer"))
                page = reader.page(content.findall("{*}body"))
                pages = [ParsedPage(None, [*header, *page.blocks, *footer], page.warning)]
        return ParsedDocument(source.media_type, pages=pages)


class _Reader:
    def __init__(self, package: Package, content: Element) -> None:
        self.package = package
        self.shared_styles = package.optional_xml("styles.xml")
        self.styles = {attribute(s, "name"): s for part in (self.shared_styles, content) for s in every(part, "style")}
        self.controls = {attribute(field, "id"): field for form in every(content, "form") for field in form}
        self.has_deletions = any(True for _ in every(content, "deletion"))
        self.appearances: dict[tuple[str, Appearance], Appearance] = {}
        self.notes: list[Block] = []
        self.omitted: set[Omission] = set()

    def page(self, parts: list[Element], number: int | None = None) -> ParsedPage:
        self.notes, self.omitted = [], {Omission.STRUCK} if self.has_deletions else set()
        blocks = [block for part in parts for block in self._blocks(part)]
        return ParsedPage(number, blocks + self.notes, warning_of(self.omitted))

    def margin(self, kind: str) -> list[Block]:
        return list(dict.fromkeys(block for part in every(self.shared_styles, kind) for block in self._blocks(part)))

    def _appearance(self, style_name: str, around: Appearance) -> Appearance:
        if (style_name, around) not in self.appearances:
            styles: list[Element] = []
            name = style_name
            while name in self.styles and len(styles) < 10:
                styles.append(self.styles[name])
                name = attribute(styles[-1], "parent-style-name")
            appearance = around
            for style in reversed(styles):
                appearance = _changed(appearance, child(style, "text-properties"))
            self.appearances[style_name, around] = appearance
        return self.appearances[style_name, around]

    def _blocks(self, parent: Element, around: Appearance = _PLAIN) -> Iterator[Block]:
        for element in parent:
            name = name_of(element)
            if name in ("p", "h"):
                yield from self._paragraph(element, around)
            elif name == "table":
                yield from self._table(element)
            elif name == "annotation":
                self.notes += self._blocks(element)
            elif name in ("object", "object-ole"):
                yield from self._object(element)
                break  # what follows in its frame is a picture of it
            elif name == "image":
                self.omitted.add(Omission.PICTURE)
                yield from self._blocks(element)
            elif name == "control":
                yield Block("paragraph", self._answer(element))
            elif name == "frame" and attribute(element, "class") == "title":
                yield Block("heading", cell_text(self._blocks(element)), 2)
            elif name not in _UNSEEN and attribute(element, "display") != "none":
                yield from self._blocks(element, around)

    def _content_of(self, embedded: Element | None) -> Element | None:
        formula = child(embedded, "math")
        if formula is not None:
            return formula
        address = attribute(embedded, "href")
        part = resolve("", f"{address}/content.xml")
        return self.package.xml(part) if part in self.package and part != "content.xml" else None

    def _object(self, embedded: Element) -> list[Block]:
        """A chart or an equation."""
        content = self._content_of(embedded)
        if content is None:
            self.omitted.add(Omission.OBJECT)
            return []
        if name_of(content) == "math":
            return [Block("paragraph", mathml(content))]
        for inner in list(every(content, "object")):
            inner.clear()
        blocks = list(self._blocks(content))
        if not blocks:
            self.omitted.add(Omission.CHART)
        return blocks

    def _answer(self, control: Element) -> str:
        """What a form's field holds."""
        field = self.controls.get(attribute(control, "control"))
        if field is None:
            return ""
        label = attribute(field, "label")
        if name_of(field) == "checkbox":
            return box((attribute(field, "current-state") or attribute(field, "state")) == "checked") + f"{label} "
        if name_of(field) == "radio":
            return box(is_true(attribute(field, "current-selected"))) + f"{label} "
        chosen = [option for option in every(field, "option") if is_true(attribute(option, "current-selected"))]
        value = attribute(field, "current-value") or ", ".join(attribute(option, "label") for option in chosen)
        return "" if name_of(field) in ("password", "hidden") else f" {value or label} "

    def _paragraph(self, paragraph: Element, around: Appearance) -> Iterator[Block]:
        floating: list[Block] = []
        text = self._inline(paragraph, around, floating)
        style = attribute(paragraph, "style-name")
        if name_of(paragraph) == "h" or "Title" in (style, attribute(self.styles.get(style), "parent-style-name")):
            yield Block("heading", text, count_of(attribute(paragraph, "outline-level"), 6))
        elif text.strip():
            starts_item = name_of(paragraph.getparent()) == "list-item" and paragraph.getprevious() is None
            yield Block("paragraph", f"• {text}" if starts_item else text)
        yield from floating

    def _inline(self, parent: Element, around: Appearance, floating: list[Block]) -> str:
        appearance = self._appearance(attribute(parent, "style-name"), around)

        def read(text: str | None) -> str:
            return appearance.read((text or "").replace("\n", " "), self.omitted)

        parts = [read(parent.text)]
        for element in parent:
            name = name_of(element)
            if name == "note":
                if mark := read(f"[{element.findtext('{*}note-citation', '')}]"):
                    parts.append(mark)
                    self.notes.append(Block("paragraph", f"{mark} {cell_text(self._blocks(element))}"))
            elif name == "annotation":
                self.notes += self._blocks(element)
            elif name == "control":
                parts.append(self._answer(element))
            elif name.startswith("fieldmark"):
                parts.append(_word_field(element))
            elif ":drawing:" in str(element.tag):
                content = self._content_of(child(element, "object"))
                if content is not None and name_of(content) == "math":
                    parts.append(mathml(content))
                else:
                    floating += self._blocks(element)
            elif name not in _UNSEEN and not _is_unshown(element):
                parts.append(_SIGNS.get(name) or self._inline(element, appearance, floating))
            parts.append(read(element.tail))
        return "".join(parts)

    def _table(self, table: Element) -> list[Block]:
        if name_of(table.getparent()) != "spreadsheet":
            return nested_table_blocks(list(self._rows(table)))
        if attribute(child(self.styles.get(attribute(table, "style-name")), "table-properties"), "display") == "false":
            self.omitted.add(Omission.HIDDEN)
            return []
        columns = [
            column
            for column in every(table, "table-column")
            for _ in range(count_of(attribute(column, "number-columns-repeated"), _MOST_REPEATS))
        ]
        styles = [attribute(column, "default-cell-style-name") for column in columns]
        hidden = {index for index, column in enumerate(columns) if _is_collapsed(column)}
        rows = lay_out(self._rows(table, styles))
        if hidden and any(text for row in rows for index, text in enumerate(row) if index in hidden):
            self.omitted.add(Omission.HIDDEN)
        blocks = sheet_blocks([text for index, text in enumerate(row) if index not in hidden] for row in rows)
        blocks += [block for shapes in table.iterfind("{*}shapes") for block in self._blocks(shapes)]
        return [Block("heading", attribute(table, "name"), 2), *blocks] if blocks else []

    def _rows(self, parent: Element, column_styles: Sequence[str] = ()) -> Iterator[list[Cell]]:
        for row in parent:
            if name_of(row) in _ROW_GROUPS:
                yield from self._rows(row, column_styles)
            elif name_of(row) == "table-row":
                cells = self._cells(row, column_styles)
                repeats = count_of(attribute(row, "number-rows-repeated"), _MOST_REPEATS)
                if cells and _is_collapsed(row):
                    self.omitted.add(Omission.HIDDEN)
                    cells = [replace(cell, blocks=[]) if cell.rows == 1 else cell for cell in cells]
                is_covered = child(row, "covered-table-cell") is not None
                yield from [cells] * (repeats if cells or is_covered else 1)

    def _cells(self, row: Element, column_styles: Sequence[str]) -> list[Cell]:
        cells: list[Cell] = []
        column = 0
        for cell in row:
            repeats = count_of(attribute(cell, "number-columns-repeated"), _MOST_REPEATS)
            if name_of(cell) == "table-cell":
                style = attribute(cell, "style-name") or "".join(column_styles[column : column + 1])
                spans = (count_of(attribute(cell, f"number-{s}-spanned"), _MOST_REPEATS) for s in ("columns", "rows"))
                cells += [Cell(self._cell_blocks(cell, self._appearance(style, _PLAIN)), *spans)] * repeats
            column += repeats
        while cells and not cells[-1].blocks and cells[-1].rows == 1:
            cells.pop()
        return cells

    def _cell_blocks(self, cell: Element, appearance: Appearance) -> list[Block]:
        if blocks := list(self._blocks(cell, appearance)):
            return blocks
        # A program that writes a sheet may give a value without the text that shows it.
        text = "" if len(cell) else attribute(cell, "value") or attribute(cell, "date-value")
        has_result = text or attribute(cell, "value-type") == "string" or len(cell)
        if not has_result and (formula := attribute(cell, "formula")):
            self.omitted.add(Omission.FORMULA)
            text = formula.removeprefix("of:")
        text = appearance.read(text, self.omitted)
        return [Block("paragraph", f"{text} {attribute(cell, 'currency')}")] if text else []


def _changed(appearance: Appearance, properties: Element | None) -> Appearance:
    if line := attribute(properties, "text-line-through-style") or attribute(properties, "text-line-through-type"):
        appearance = replace(appearance, struck=line != "none")
    if display := attribute(properties, "display"):
        appearance = replace(appearance, hidden=display == "none")
    if position := attribute(properties, "text-position"):
        if position.startswith(("sub", "-")):
            height = -1
        elif position.startswith("0"):
            height = 0
        else:
            height = 1
        appearance = replace(appearance, height=height)
    if font := attribute(properties, "font-name"):
        appearance = replace(appearance, font=font)
    return appearance


def _is_unshown(element: Element) -> bool:
    """A hidden field, or the prompt of one that nobody filled in."""
    return is_true(attribute(element, "is-hidden")) or is_true(attribute(element, "showing-place-holder"))


def _is_collapsed(line: Element) -> bool:
    """Whether a row or a column is hidden. One in a folded group, or behind a filter, still counts."""
    return attribute(line, "visibility") == "collapse" and not name_of(line.getparent()).endswith("-group")


def _word_field(mark: Element) -> str:
    """A box or a list that came from one of Word's forms."""
    settings = [(attribute(setting, "name"), attribute(setting, "value")) for setting in every(mark, "param")]
    if attribute(mark, "type").endswith("FORMCHECKBOX"):
        return box(("Checkbox_Checked", "true") in settings)
    entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
    return f" {entries[count_of(dict(settings).get('Dropdown_Selected', ''), len(entries) - 1, 0)]} " if entries else ""
