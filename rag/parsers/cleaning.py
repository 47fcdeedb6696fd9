"""Make text safe to store and pleasant to read."""

import re
import unicodedata
from collections.abc import Iterable

from rag.parsers.document import Block, ParsedDocument, ParsedPage

# Controls, soft hyphens, direction marks, lone surrogates and non-characters. Joiners stay: Persian needs them.
_UNWANTED = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Ligatures, Arabic and Hebrew presentation forms, and the radicals that PDFs put in place of Chinese characters.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe70-\ufefc]+")
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f]")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
LIST_ITEM = re.compile(r"[•◦▪■●○‣·*–-]\s|[•◦▪●]|\(?(\d{1,3}|[a-z]|[ivx]{2,4})[.)]\s")


def clean_text(text: str) -> str:
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    text = _UNWANTED.sub("", _LINE_BREAK.sub("\n", text))
    text = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def letters_of(text: str) -> str:
    """For comparing texts whatever their spacing, hyphens and case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def raised(text: str) -> str:
    """Raised figures as such, or ten squared would read as 102."""
    return text.translate(_RAISED) if re.fullmatch(r"[-−+]?\d[\d, ]*[+−]?", text) else text


def space_between(before: str, after: str) -> str:
    """What joins two pieces of a sentence: Chinese, Japanese and Thai take no space."""
    return "" if UNSPACED_SCRIPT.match(before[-1:]) and UNSPACED_SCRIPT.match(after) else " "


def table_blocks(rows: Iterable[Iterable[str]]) -> list[Block]:
    """A table without its empty rows and columns. Titles above the header become paragraphs."""
    grid = [cells for row in rows if any(cells := [one_line(cell).replace("|", "¦") for cell in row])]
    used = sorted({column for row in grid for column, cell in enumerate(row) if cell})
    titles = 0
    while titles < len(grid) and sum(map(bool, grid[titles])) == 1:
        titles += 1
    if len(used) == 2 and titles == 1 and not grid[0][used[0]]:
        titles = 0  # a header with an empty corner
    blocks = [Block("paragraph", "".join(row)) for row in grid[:titles]]
    lines = [" | ".join(row[column] for column in used if column < len(row)).rstrip(" |") for row in grid[titles:]]
    return [*blocks, Block("table", "\n".join(lines))] if lines else blocks


def sheet_blocks(rows: Iterable[list[str]]) -> list[Block]:
    """The tables of a spreadsheet. After figures and an empty row, a row of words is the header of a new one."""
    tables: list[list[list[str]]] = [[]]
    after_gap = False
    for row in rows:
        cells = [cell for cell in row if cell.strip()]
        if after_gap and len(cells) > 1 and _holds_figures(tables[-1][-1]) and not _holds_figures(cells):
            tables.append([])
        after_gap = not cells and bool(tables[-1])
        tables[-1] += [row] if cells else []
    return [block for table in tables for block in table_blocks(table)]


def _holds_figures(cells: list[str]) -> bool:
    return any(cell[-1:].isdigit() and not any(map(str.isalpha, cell)) for cell in cells)


def cell_text(blocks: Iterable[Block]) -> str:
    return " ".join(b.text.replace(" | ", ", ").replace("\n", "; ") if b.kind == "table" else b.text for b in blocks)


def nested_table_blocks(rows: list[list[list[Block]]]) -> list[Block]:
    """A table whose cells hold blocks. One that only lays out a page is dissolved into them."""
    cells = [cell for row in rows for cell in row if cell]
    has_sections = any(len(cell) > 2 and any(block.kind == "heading" for block in cell) for cell in cells)
    is_long = any(len(cell) > 2 and sum(len(block.text) for block in cell) > 2000 for cell in cells)
    if has_sections or is_long or all(sum(map(bool, row)) < 2 for row in rows):
        return [block for cell in cells for block in cell]
    return table_blocks(map(cell_text, row) for row in rows)


def _clean_block(block: Block) -> Block:
    text = clean_text(block.text)
    if block.kind == "heading":
        return Block("heading", one_line(text), min(max(block.level, 1), 6))
    if block.kind == "code":
        return Block("code", text.rstrip().lstrip("\n"))
    return Block(block.kind, "\n".join(filter(None, map(one_line, text.split("\n")))))


def clean_document(document: ParsedDocument) -> ParsedDocument:
    pages = [
        ParsedPage(page.number, [block for block in map(_clean_block, page.blocks) if block.text], page.warning)
        for page in document.pages
    ]
    opening = pages[0].blocks[:3] if pages else []
    title = one_line(clean_text(document.title)) or next((block.text for block in opening if block.level == 1), "")
    return ParsedDocument(document.media_type, title[:300], pages)
