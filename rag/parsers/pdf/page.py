"""Read one page of a PDF, from its text layer where that is sound and from its picture where not."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.document import Box, UnreadableFile
from rag.parsers.ocr import NO_TEXT, Ocr, Scan
from rag.parsers.pdf import layout
from rag.parsers.pdf.drawings import Drawings, read_annotations, read_drawings
from rag.parsers.pdf.geometry import Rectangle, Word, runs_of, upright
from rag.parsers.pdf.paragraphs import Passage, passages_of
from rag.parsers.pdf.tables import take_ruled_tables
from rag.parsers.pdf.words import read_words

if TYPE_CHECKING:
    from PIL.Image import Image

_UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8e4\ufffd]")
_LATIN = re.compile("[A-Za-z]")
_MISREAD = re.compile(r"[a-z][A-Z]{2}|\b[a-z]+[A-Z]|[a-z]\d+[a-z]|[A-Za-z][^\w\s'’/.@–—-]+[A-Za-z]|[«»^*£■]\w*[«»^*£■]")
_OCR_PIXELS = 8_500_000  # a letter page at 300 dots an inch


@dataclass
class PageText:
    passages: list[Passage] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)  # of the text layer, in the order of the passages
    scan: Scan = field(default_factory=Scan)
    warning: str = ""


def open_pdf(path: Path) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            cause = "The PDF is locked with a password. Save a copy without the password and add that."
        elif error.err_code == raw.FPDF_ERR_SECURITY:
            cause = "The PDF is locked with a certificate or copy protection."
        else:
            cause = "The PDF is damaged and cannot be opened."
        raise UnreadableFile(cause) from error
    if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()
    return pdf


def draw(page: pdfium.PdfPage, scale: float, grayscale: bool = False) -> "Image":
    return page.render(scale=scale, grayscale=grayscale).to_pil()


def _frame(page: pdfium.PdfPage, turn: int) -> Rectangle:
    left, bottom, right, top = page.get_bbox()
    return upright(left, bottom, right, top, turn)


def box_on_page(page: pdfium.PdfPage, word: Word) -> Box:
    left, top, right, bottom = _frame(page, word.turn)
    width, height = right - left, bottom - top
    box = Box(
        (word.left - left) / width,
        (word.top - top) / height,
        (word.right - word.left) / width,
        (word.bottom - word.top) / height,
    )
    return box.turned(page.get_rotation() // 90 - word.turn)


def read_page(page: pdfium.PdfPage, ocr: Ocr) -> PageText:
    words = read_words(page)
    turns: Counter[int] = Counter()
    for word in words:
        turns[word.turn] += len(word.text)
    main_turn = turns.most_common(1)[0][0] if words else 0
    drawings = read_drawings(page, main_turn)
    entries, notes = read_annotations(page, main_turn)
    result, text = PageText(), " ".join(word.text for word in words)
    unmapped, misread = _is_unmapped(text), drawings.picture_share > 0.7 and _is_misread(words)
    if unmapped or misread or _hides_text(text, drawings):
        width, height = page.get_size()
        scan = ocr.read(lambda: draw(page, min(math.sqrt(_OCR_PIXELS / (width * height)), 6), grayscale=True))
        if (unmapped or misread) and 2 * sum(len(word.text) for word in scan.words) > len(text) - len(words):
            words, result.warning = [], scan.warning
        elif unmapped or misread:
            result.warning = f"The text of this page is garbled. {scan.failure}".strip()
            scan = Scan()
        else:
            scan = scan.outside([box_on_page(page, word) for word in words])
            result.warning = scan.warning if not words or drawings.picture_share > 0.9 else ""
            if words and not scan.words and not scan.failure:
                result.warning = ""
        result.scan = scan
    for turn in sorted({main_turn, *turns}, key=lambda turn: -turns[turn]):
        turned = [word for word in words + entries if word.turn == turn]
        _lay_out(result, turned, drawings if turn == main_turn else Drawings(), page, turn)
    result.passages += [Passage(lines) for lines in result.scan.paragraphs()] + [Passage([note]) for note in notes]
    if not result.passages:
        result.warning = result.warning or NO_TEXT
    return result


def _lay_out(result: PageText, words: list[Word], drawings: Drawings, page: pdfium.PdfPage, turn: int) -> None:
    tables, words = take_ruled_tables(words, drawings.rules)
    parts = layout.split_margins(tables + runs_of(words), _frame(page, turn))
    for runs, in_margin in zip(parts, (True, False, True), strict=True):
        lines = list(layout.read_in_order(runs))
        result.passages += passages_of(lines, in_margin)
        result.words += [word for line in lines for word in line.words]


def _hides_text(text: str, drawings: Drawings) -> bool:
    """Whether this may be a scan, perhaps with a stamp on it, or letters that were turned into outlines."""
    if not text:
        return drawings.picture_share > 0.005 or drawings.shapes > len(drawings.rules) / 4
    return (drawings.picture_share > 0.5 and len(text) < 200) or (drawings.picture_share > 0.15 and len(text) < 20)


def _is_unmapped(text: str) -> bool:
    """Whether the fonts fail to say which letters they draw."""
    signs = len(text) - text.count(" ")
    if len(_UNMAPPED.findall(text)) > 0.12 * signs > 1:
        return True
    if signs < 80:
        return False
    latin = len(_LATIN.findall(text))
    if (
        len(re.findall("[\xa1-\xff]", text)) > 0.5 * signs
        or len(re.findall(r"[!\"#$%&'*+;<>?@\\^]", text)) > 0.35 * signs
    ):
        return True
    long_words = re.findall("[A-Za-z]{6,}", text)
    unspeakable = sum(not re.search("[aeiouy].*[aeiouy]|^.?.?.?[aeiouy].{0,4}$", word, re.I) for word in long_words)
    return latin > 0.5 * signs and unspeakable > 0.4 * len(long_words) > 4


def _is_misread(words: list[Word]) -> bool:
    """Whether the text behind a scan is the work of poor OCR."""
    latin = [word.text for word in words if len(word.text) > 2 and _LATIN.search(word.text)]
    return sum(bool(_MISREAD.search(text)) for text in latin) > max(0.03 * len(latin), 2)
