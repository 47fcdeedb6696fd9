"""What the tests in this folder build their files from, and how they look at the result."""

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.rag.parsers.office_files import open_document, saved


def each(**cases):
    """Cases named for the file's ending and for what is particular to them."""
    files = [(name.partition("_")[0], content) for name, content in cases.items()]
    return pytest.mark.parametrize(("ending", "content"), files, ids=list(cases))


def workbook(*rows, merges=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    return book


def rich_cell(*pieces):
    texts = [piece if isinstance(piece, str) else TextBlock(InlineFont(**piece[1]), piece[0]) for piece in pieces]
    return saved(workbook([CellRichText(texts)]))


def odt(inline, properties="", parts=None):
    style = f'<style:style style:name="base"><style:text-properties {properties}/></style:style>'
    style += '<style:style style:name="T1" style:parent-style-name="base"/>'
    return open_document("text", f"<text:p>{inline}</text:p>", style, parts)


def tables(page):
    return [[line.split(" | ") for line in block.text.split("\n")] for block in page.blocks if block.kind == "table"]
