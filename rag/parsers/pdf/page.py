"""Read one page of a PDF, from its text layer where that is sound and from its picture where not."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.document import Box, UnreadableFile
from rag.parsers.ocr import Ocr
from rag.parsers.omissions import Omission
from rag.parsers.pages.geometry import Rectangle, Word, WordIndex, runs_of
from rag.parsers.pages.paragraphs import Passage, passages_of
from rag.parsers.pages.tables import take_ruled_tables
from rag.parsers.pdf import garbling, layout
from rag.parsers.pdf.annotations import read_annotations
from rag.parsers.pdf.drawings import read_drawings
from rag.parsers.pdf.forms import with_entries
from rag.parsers.pdf.numerals import with_raised_figures, with_stacked_fractions
from rag.parsers.pdf.strikes import without_struck
from rag.parsers.pdf.ticks import MARKS, take_ticks
from rag.parsers.pdf.view import box_on_page, draw, frame_of, look_at, on_page, picture_for_ocr
from rag.parsers.pdf.words import TextLayer
from rag.parsers.scans.pictures import has_lines_of_text, only_parts
from rag.parsers.scans.scan import DOUBTFUL, NO_TEXT, Scan

__all__ = ["PageText", "box_on_page", "draw", "open_pdf", "read_page"]

_LARGE_PICTURE = 0.04  # of the page's area
_MOST_PICTURES = 25
UNREAD_SIGNS = "Some characters on this page cannot be read, because their font does not say what they are."
UNREAD_FORM = "This is an XFA form, whose content cannot be read. Print it to a new PDF and add that."
UNREAD_PICTURE = "A picture on this page seems to hold text that could not be read."


@dataclass
class PageText:
    passages: list[Passage] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)  # of the text layer, in the order of the passages
    scan: Scan = field(default_factory=Scan)
    warning: str = ""
    frame: Rectangle = (0, 0, 1, 1)  # the page, in the coordinates of its passages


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
    if pdf.get_formtype() in (raw.FORMTYPE_ACRO_FORM, raw.FORMTYPE_XFA_FOREGROUND):
        pdf.init_forms()
    return pdf


def read_page(page: pdfium.PdfPage, ocr: Ocr) -> PageText:
    with closing(page.get_textpage()) as text_page:
        return _Reader(page, TextLayer(text_page), ocr).read()


class _Reader:
    def __init__(self, page: pdfium.PdfPage, layer: TextLayer, ocr: Ocr) -> None:
        self.page, self.layer, self.ocr = page, layer, ocr
        self.words = layer.words()
        letters: Counter[int] = Counter()
        for word in self.words:
            letters[word.turn] += len(word.text)
        self.turn, *self.other_turns = [turn for turn, _ in letters.most_common()] or [0]
        self.drawings = read_drawings(page, self.turn)
        self.annotations = read_annotations(page, self.turn)
        self.result = PageText(frame=frame_of(page, self.turn))

    def read(self) -> PageText:
        text = " ".join(word.text for word in self.words)
        if garbling.is_unmapped(text) or (self.drawings.picture_share > 0.7 and garbling.is_misread(self.words)):
            self._replace_garbled(text)
        elif self._hides_text(text):
            self._scan_page()
        else:
            self._scan_pictures()
            if garbling.has_lost_letters(text) or self.layer.has_unmapped_words():
                self._warn(UNREAD_SIGNS)
        if self.result.scan.words and not self.words:
            self._fill_in_scan()
        self._lay_out(self._as_seen(self._words_in(self.turn)), self.drawings.rules, self.turn)
        for turn in self.other_turns:
            self._lay_out(with_raised_figures(self._words_in(turn)), [], turn)
        self._place_scan()
        self.result.passages += [Passage([note]) for note in self.annotations.notes]
        if self._is_xfa_alone():
            self._warn(UNREAD_FORM)
        if not self.result.passages and not self.result.warning:
            self._warn(NO_TEXT)
        return self.result

    def _warn(self, *sentences: str) -> None:
        self.result.warning = " ".join(filter(None, [self.result.warning, *sentences]))

    def _words_in(self, turn: int) -> list[Word]:
        return [word for word in self.words if word.turn == turn]

    def _boxes(self, words: list[Word]) -> list[Box]:
        return [box_on_page(self.page, word) for word in words]

    def _is_xfa_alone(self) -> bool:
        """Whether the form lacks the ordinary fields that most XFA forms keep beside their own."""
        kind = self.page.pdf.get_formtype()
        is_placeholder = len(self.page.pdf) == 1 and not self.annotations.has_fields
        return bool(kind == raw.FORMTYPE_XFA_FULL or (kind == raw.FORMTYPE_XFA_FOREGROUND and is_placeholder))

    def _hides_text(self, text: str) -> bool:
        """Whether this may be a scan, perhaps with a stamp on it, or letters that were turned into outlines."""
        share = self.drawings.picture_share
        if not text:
            return share > 0.005 or self.drawings.shapes > len(self.drawings.rules) / 4
        return (share > 0.5 and len(text) < 200) or (share > 0.15 and len(text) < 20)

    def _replace_garbled(self, text: str) -> None:
        scan = self.ocr.read(lambda: picture_for_ocr(self.page))
        if 2 * sum(len(word.text) for word in scan.words) > len(text) - len(self.words):
            self.words, self.result.scan = [], scan.outside(self._boxes(self.annotations.entries))
            self._warn(scan.warning)
        else:
            self._warn("The text of this page is garbled.", scan.failure)

    def _scan_page(self) -> None:
        scan = self.ocr.read(lambda: picture_for_ocr(self.page))
        scan = self.result.scan = scan.outside(self._boxes(self.words + self.annotations.entries))
        is_scan = self.drawings.picture_share > 0.9 and (scan.words or scan.failure)
        if not self.words or is_scan or scan.confidence >= DOUBTFUL:
            self._warn(scan.warning)
        elif self._pictures_of_text():
            self._warn(UNREAD_PICTURE, scan.failure)

    def _scan_pictures(self) -> None:
        """Read the pictures that stand among the text."""
        boxes = self._pictures_of_text()
        if not boxes:
            return
        scan = self.ocr.read(lambda: only_parts(picture_for_ocr(self.page), boxes))
        if scan.confidence >= DOUBTFUL:
            self.result.scan = scan.outside(self._boxes(self.words))
            self._warn(scan.warning)
        else:
            self._warn(UNREAD_PICTURE, scan.failure)

    def _pictures_of_text(self) -> list[Box]:
        frame = self.result.frame
        least = _LARGE_PICTURE * (frame[2] - frame[0]) * (frame[3] - frame[1])
        pictures = []
        for picture in dict.fromkeys(self.drawings.pictures):
            left, top, right, bottom = part = on_page(picture, frame)
            if min(right - left, bottom - top) < 12 or (right - left) * (bottom - top) < least:
                continue
            # A background lies behind the text, and so does a scan that was read before.
            if sum(left < word.left < right and top < word.top < bottom for word in self.words) < 15:
                pictures.append(part)
        written = [
            part for part in pictures[:_MOST_PICTURES] if has_lines_of_text(look_at(self.page, self.turn, part, 2))
        ]
        return self._boxes([Word("", *part, turn=self.turn) for part in written])

    def _fill_in_scan(self) -> None:
        """The labels of these fields are in the picture, so their entries go there too."""
        scan = self.result.scan
        for entry in self.annotations.entries:
            scan.add_word(entry.text, box_on_page(self.page, entry).turned(scan.turn), 100)
        self.annotations.entries = []

    def _as_seen(self, words: list[Word]) -> list[Word]:
        """The words as the lines, boxes and fields around them make them read."""
        drawings, annotations = self.drawings, self.annotations
        current = without_struck(words, drawings.bars, annotations.strikes, self.layer.letters_of)
        if current is not words:
            self._warn(Omission.STRUCK.value)
        words = with_raised_figures(with_stacked_fractions(current, drawings.bars))
        # An X that was typed onto the page may tick a box.
        words += [entry for entry in annotations.entries if entry.text in MARKS]
        look = partial(look_at, self.page, self.turn)
        boxes, words = take_ticks(words, drawings, annotations.scribbles, self.result.frame, look)
        fields = [entry for entry in annotations.entries if entry.text not in MARKS]
        fields += [word for word in words if word.is_entry]
        # A field is often laid over a printed box.
        index = WordIndex(fields)
        boxes = [box for box in boxes if not any(abs(one.left - box.left) < box.size for one in index.beside(box))]
        return with_entries([word for word in words if not word.is_entry], fields + boxes)

    def _lay_out(self, words: list[Word], rules: list[Rectangle], turn: int) -> None:
        tables, words = take_ruled_tables(words, rules)
        parts = layout.split_margins(tables + runs_of(words), frame_of(self.page, turn))
        for runs, in_margin in zip(parts, (True, False, True), strict=True):
            lines = list(layout.read_in_order(runs))
            self.result.passages += passages_of(lines, in_margin)
            self.result.words += [word for line in lines for word in line.words]

    def _place_scan(self) -> None:
        """What OCR read goes before the first text that stands below it."""
        passages = self.result.passages
        if scanned := self.result.scan.passages(self.result.frame):
            top = scanned[0].placed[0].top
            at = next((at for at, passage in enumerate(passages) if passage.placed[0].top > top), len(passages))
            passages[at:at] = scanned
