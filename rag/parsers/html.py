"""Web pages, without their navigation."""

import re

from lxml import etree

from rag.parsers import media
from rag.parsers.cleaning import clean_text, nested_table_blocks, raised
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.encoding import decode
from rag.parsers.navigation import drop, drop_navigation
from rag.parsers.office.package import Element, count_of
from rag.parsers.protocol import Source

_DECLARED = re.compile(rb"""<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)""", re.I)
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.I)
_UNSEEN = (
    "script",
    "style",
    "template",
    "svg",
    "iframe",
    "select",
    "title",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
)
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
        root = _tree(_decoded(data))
        title = root.findtext("head/title") or ""
        _drop_unseen(root)
        drop_navigation(root)
        blocks = _Reader().read(root) or page_blocks(data)
        return ParsedDocument(media.HTML, title, [ParsedPage(None, blocks)])


def page_blocks(data: bytes) -> list[Block]:
    return fragment_blocks(_decoded(data))


def fragment_blocks(markup: str) -> list[Block]:
    root = _tree(markup)
    _drop_unseen(root)
    return _Reader().read(root)


def _decoded(data: bytes) -> str:
    declared = _DECLARED.search(data[:8192])
    return decode(data, declared[1].decode() if declared else "")


def _tree(markup: str) -> Element:
    # Browsers read on after </html>, and know that XHTML closes a <title/> at once.
    markup = re.sub(r"(?i)</(body|html)\s*>", "", _SELF_CLOSED.sub("", clean_text(markup)))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode() or b" ", parser)
    return etree.Element("html") if root is None else root


def _drop_unseen(root: Element) -> None:
    for element in list(root.iter("*")):
        hidden = element.get("hidden") not in (None, "until-found") or _HIDING.search(element.get("style", ""))
        is_formula = hidden and element.find("math") is not None  # drawn as a picture beside it
        if element.tag in _UNSEEN or (hidden and element.tag != "body" and not is_formula):
            drop(element)


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.text: list[str] = []
        self.marker = ""

    def read(self, root: Element) -> list[Block]:
        # No recursion: pages that never close their tags nest thousands deep.
        walk, numbers = etree.iterwalk(root, events=("start", "end")), [0]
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
        if element.tag == "sup" and not len(element):
            self._write(raised(element.text or ""))
        elif element.tag == "math" and element.get("alttext"):
            self._write(re.sub(r"^\{\\\w+style (.*)\}$", r"\1", element.get("alttext", "")))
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
    rows: list[list[list[Block]]] = []
    reaching_down: dict[int, tuple[int, list[Block]]] = {}  # by column: the last row of a tall cell, and its content
    for row in [row for row in table.iter("tr") if next(row.iterancestors("table")) is table]:
        cells: list[list[Block]] = []
        for cell in row.xpath("td | th | */td | */th"):
            while (above := reaching_down.get(len(cells), (-1, [])))[0] >= len(rows):
                cells.append(above[1])
            content = _Reader().read(cell)
            for part in [content, *[[]] * (count_of(cell.get("colspan", ""), 100) - 1)]:
                is_label = sum(len(block.text) for block in part) < 80 and cell.tag == "td"
                reaching_down[len(cells)] = len(rows) + count_of(cell.get("rowspan", ""), 1000) - 1, part * is_label
                cells.append(part)
            cell.clear(keep_tail=True)
        rows.append(cells)
    return _Reader().read(table) + nested_table_blocks(rows)  # what is left is the caption, or stray text
