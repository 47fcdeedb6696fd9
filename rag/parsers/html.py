"""Web pages, without their navigation."""

import re
from collections.abc import Iterable
from itertools import groupby

from lxml import etree

from rag.parsers import media
from rag.parsers.appearance import box, lowered, raised
from rag.parsers.cleaning import clean_text
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.elements import Element, count_of
from rag.parsers.encoding import decode
from rag.parsers.equations import mathml, mathml_name
from rag.parsers.grid import Cell, nested_table_blocks
from rag.parsers.navigation import drop, drop_navigation
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source
from rag.parsers.styling import apply_styles

_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.I)
_UNSEEN = ("script", "style", "template", "datalist", "title", "rt", "rp")
_UNREADABLE = {
    **dict.fromkeys(["iframe", "embed", "object"], Omission.OBJECT),
    "canvas": Omission.CHART,
    **dict.fromkeys(["img", "svg"], Omission.PICTURE),
}
_ICON_PIXELS = 75
_NO_ANSWERS = {"hidden", "password", "submit", "reset", "button", "image", "file"}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BLOCKS = {
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "ol",
    "p",
    "section",
    "summary",
    "td",
    "th",
    "tr",
    "ul",
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}


class HtmlParser:
    formats = (media.HTML,)

    def parse(self, source: Source) -> ParsedDocument:
        data = source.path.read_bytes()
        root = _tree(decode(data))
        title = root.findtext("head/title") or ""
        omitted: set[Omission] = set()
        apply_styles(root, [], omitted)
        _drop_unseen(root)
        drop_navigation(root)
        blocks = _read(root, omitted) or page_blocks(data, omitted)
        return ParsedDocument(media.HTML, title, [ParsedPage(None, blocks, warning_of(omitted))])


def page_blocks(data: bytes, omitted: set[Omission] | None = None, stylesheets: Iterable[str] = ()) -> list[Block]:
    return fragment_blocks(decode(data), omitted, stylesheets)


def fragment_blocks(markup: str, omitted: set[Omission] | None = None, stylesheets: Iterable[str] = ()) -> list[Block]:
    """What could not be read is added to `omitted`."""
    root = _tree(markup)
    omitted = set() if omitted is None else omitted
    apply_styles(root, stylesheets, omitted)
    _drop_unseen(root)
    return _read(root, omitted)


def _tree(markup: str) -> Element:
    # Browsers read on after </html>, and know that XHTML closes a <title/> at once.
    markup = re.sub(r"(?i)</(body|html)\s*>", "", _SELF_CLOSED.sub("", clean_text(markup)))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode() or b" ", parser)
    return etree.Element("html") if root is None else root


def _drop_unseen(root: Element) -> None:
    for element in list(root.iter("*")):
        hidden = element.get("hidden") not in (None, "until-found") or _HIDING.search(element.get("style", ""))
        # A formula is often given twice: as MathML, which is hidden, and as a drawing beside it.
        if element.find("math") is not None:
            drawn = element.getnext()
            if drawn is not None and drawn.get("aria-hidden") == "true":
                drop(drawn)
                drawn.tag = "span"
        elif element.tag == "script" and element.get("type", "").startswith("math/tex"):
            element.tag = "span"
        elif element.tag in _UNSEEN or (hidden and element.tag != "body"):
            drop(element)
            element.tag = "span"  # a hidden cell takes no column


def _read(root: Element, omitted: set[Omission]) -> list[Block]:
    for element in list(root.iter(*_UNREADABLE)):
        description = element.get("alt")
        is_icon = count_of(element.get("width", "").removesuffix("px"), 10**6, _ICON_PIXELS) < _ICON_PIXELS
        is_ornament = description == "" or (element.tag == "svg" and element.find(".//text") is None)
        if not is_icon and not is_ornament:
            omitted.add(_UNREADABLE[element.tag])
        if element.tag in ("svg", "iframe"):
            drop(element)
        elif description and next(element.iterancestors("td", "th"), None) is not None:
            element.text = f" {description} "  # in a table, a picture such as a tick is the cell's value
    return _Reader().read(root)


def _answer(field: Element) -> str:
    """What a form's field holds."""
    if field.tag == "select":
        options = list(field.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        if not chosen and field.get("multiple") is None:
            chosen = options[:1]
        return f" {', '.join(''.join(option.itertext()).strip() for option in chosen)} "
    if field.tag == "textarea":
        return f" {field.text or ''} "
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return box(field.get("checked") is not None)
    return "" if kind in _NO_ANSWERS else f" {field.get('value', '')} "


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.text: list[str] = []
        self.marker = ""

    def read(self, root: Element) -> list[Block]:
        # No recursion: pages that never close their tags nest thousands deep.
        walk = etree.iterwalk(root, events=("start", "end"))
        numbers = [0]
        for event, element in walk:
            tag = element.tag
            if tag in _BLOCKS:
                self._end_paragraph()
            if event == "end":
                if tag in ("ol", "ul"):
                    numbers.pop()
                self.marker = "" if tag == "li" else self.marker
                self._write(element.tail if element is not root else "")
            elif element is not root and self._read_whole(element):
                walk.skip_subtree()
            else:
                if tag in ("ol", "ul"):
                    numbers.append(count_of(element.get("start", ""), 10**6) if tag == "ol" else 0)
                elif tag == "li":
                    self.marker = f"{numbers[-1]}. " if numbers[-1] else "• "
                    numbers[-1] += bool(numbers[-1])
                elif element.get("aria-checked") and element.find(".//input") is None:
                    self._write(box(element.get("aria-checked") == "true"))
                elif tag == "br":
                    self.text.append("\n")
                self._write(element.text)
        self._end_paragraph()
        return self.blocks

    def _write(self, text: str | None) -> None:
        if text:
            self.text.append(text.replace("\n", " "))

    def _end_paragraph(self) -> None:
        for text in re.split(r"\n\s*\n", "".join(self.text)):
            if text.strip():
                self.blocks.append(Block("paragraph", self.marker + text.strip()))
                self.marker = ""
        self.text = []

    def _read_whole(self, element: Element) -> bool:
        if element.tag in ("sup", "sub") and element.find(".//p") is None:
            text = "".join(element.itertext())
            self._write(raised(text) if element.tag == "sup" else lowered(text))
        elif mathml_name(element) == "math":
            self._write(mathml(element) or element.get("alttext"))
        elif element.tag in ("input", "select", "textarea"):
            self._write(_answer(element))
        elif element.tag in ("table", "pre", *_HEADINGS):
            self._end_paragraph()
            self.blocks += _whole(element)
        else:
            return False
        return True


def _whole(element: Element) -> list[Block]:
    if element.tag == "table":
        return _table(element)
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        return [Block("code", "".join(element.itertext()))]
    blocks = _Reader().read(element)
    text = " ".join(block.text for block in blocks).rstrip("¶ ")
    return [Block("heading", text, _HEADINGS[element.tag])] if 0 < len(text) < 300 else blocks


def _table(table: Element) -> list[Block]:
    own_rows = [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]
    own_rows.sort(key=lambda row: {"thead": 0, "tfoot": 2}.get(row.getparent().tag, 1))
    cells = [row.xpath("td | th | */td | */th") for row in own_rows]
    has_header = bool(cells) and len(cells[0]) > 1 and all(cell.tag == "th" for cell in cells[0])
    rows: list[list[Cell]] = []
    for _, section in groupby(zip(own_rows, cells, strict=True), key=lambda pair: pair[0].getparent()):
        section_rows = [row for _, row in section]
        rows += [[_cell(cell, len(section_rows) - index) for cell in row] for index, row in enumerate(section_rows)]
    # What is left is the caption, or stray text.
    return _Reader().read(table) + nested_table_blocks(rows, starts_with_header=has_header)


def _cell(cell: Element, rows_left: int) -> Cell:
    """A tall cell ends with its section of the table, and a span of 0 reaches that far."""
    rows = count_of(cell.get("rowspan", "").strip(), rows_left) or rows_left
    content = Cell(_Reader().read(cell), count_of(cell.get("colspan", "").strip(), 100), rows)
    cell.clear(keep_tail=True)
    return content
