"""The words of a page's text layer, each with its place, size and weight."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.pages.geometry import BOX_SIGNS, RIGHT_TO_LEFT, Rectangle, Word, upright
from rag.parsers.pdf import bidi, calls

_TOKEN = re.compile(r"[^ \t\r\n\xa0\u2000-\u200a\u3000\x02]+\x02?|\x02")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|sfsx|\.B$", re.I)
_IDEOGRAPHS = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}")
# TeX draws an accent as a sign of its own, and old TeX fonts keep ligatures among the control codes.
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_LIGATURES = str.maketrans(
    dict(zip("\x0b\x0c\x0e\x1b\x1c\x1d\x1e", ["ff", "fi", "ffi", "ff", "fi", "fl", "ffi"], strict=True))
)
_WITH_LIGATURE = re.compile(r"[(A-Z]?[a-z]*[\x0b\x0c\x0e\x1b-\x1e][a-z]+\W*|[A-Za-z]+[\x0b\x1b]\W*")
_BULLETS = re.compile("^[\uf06c\uf06e\uf076\uf0a7\uf0a8\uf0b7\uf0d8\uf0fc]")
_PLAIN = re.compile("[!-/:-_a-~À-ž\u0370-\u052f\u2010-\u229f]+|[0-9]")  # no accent of its own, box, or run of digits
_DIGIT = re.compile(r"\d")
# Symbol fonts keep their signs at the codes of letters, or at those codes in the private area.
_DINGBATS = {
    name: {ord(code) + offset: sign for code, sign in zip(codes, signs, strict=True) for offset in (0, 0xF000)}
    for name, codes, signs in [
        (re.compile(rb"wingdings.?2", re.I), "*£OPQRST", "□□✗✓☒☒☒☒"),
        (re.compile(rb"wingdings(?!.?3)", re.I), "opqr¨xýþûü", "□□❑❒□☒☒☒✗✓"),
        (re.compile(rb"cmsy|mathsymbols", re.I), "04hik", "′△⟨⟩‖"),  # or a prime would read as the power 0
        (re.compile(rb"dingbats", re.I), "345678lnopqr", "✓✔✕✖✗✘●■❏❐❑❒"),
    ]
}


class _Style(NamedTuple):
    """What the letters of one piece of text share."""

    size: float
    turn: int
    bold: bool
    dingbats: dict[int, str]  # what a symbol font's codes show
    is_unmapped: bool


class TextLayer:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self.handle = text_page.raw
        count = text_page.count_chars()
        text = text_page.get_text_range() if count > 0 else ""
        if len(text) != count:  # PDFium left something out, so the places would not match
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self.handle, i), 0x10FFFF)) for i in range(count))
        self.text = text.replace("\ufffe", "\x02")  # its mark for a hyphen at the end of a line
        self.address = calls.address_of(self.handle)
        # PDFium writes its answers into these.
        self.rectangle = (ctypes.c_float * 4)()
        self.matrix = raw.FS_MATRIX()
        self.numbers = (ctypes.c_float * 6).from_buffer(self.matrix)
        self.rectangle_at = ctypes.addressof(self.rectangle)
        self.matrix_at = ctypes.addressof(self.matrix)
        self.font = ctypes.create_string_buffer(128)
        self.suspects: list[range] = []  # words whose font may be unmapped
        self.pieces: dict[int, tuple[_Style, float]] = {}  # the style and the baseline of each piece of text
        self.styles: dict[tuple[float, ...], _Style] = {}
        self.in_columns = self._is_written_downwards()

    def words(self) -> list[Word]:
        return _without_doubles(self._words())

    def letters_of(self, word: Word) -> list[Word]:
        if self.text.startswith(word.text, word.drawn):
            return [self._word(index, sign) for index, sign in enumerate(word.text, word.drawn)]
        step = (word.right - word.left) / len(word.text)  # its text was mended, so the places are estimated
        signs = word.text[::-1] if RIGHT_TO_LEFT.search(word.text) else word.text
        letters = [
            replace(word, text=sign, left=word.left + step * at, right=word.left + step * (at + 1))
            for at, sign in enumerate(signs)
        ]
        return letters if signs is word.text else letters[::-1]

    def has_unmapped_words(self) -> bool:
        """Whether a font fails to say which letters it draws. A sign or two in a formula do not count."""
        return any(all(raw.FPDFText_HasUnicodeMapError(self.handle, at) == 1 for at in word) for word in self.suspects)

    def _words(self) -> list[Word]:
        words: list[Word] = []
        if len(RIGHT_TO_LEFT.findall(self.text)) > 1:
            return bidi.words_from(self._all_letters())
        for token in _TOKEN.finditer(self.text):
            start, end = token.span()
            if word := self._plain_word(start, end):
                words.append(word)
            else:
                words += self._token(start, end)
        return words

    def _all_letters(self) -> Iterator[Word]:
        for index, sign in enumerate(self.text):
            if not sign.isspace() or not raw.FPDFText_IsGenerated(self.handle, index):
                yield self._word(index, sign)

    def _box(self, index: int, turn: int) -> Rectangle:
        calls.letter_box(self.address, index, self.rectangle_at)
        left, top, right, bottom = self.rectangle[:]
        return upright(left, bottom, right, top, turn) if turn else (left, -top, right, -bottom)

    def _is_written_downwards(self) -> bool:
        votes = []
        pairs = [match.start() for match in _IDEOGRAPHS.finditer(self.text)]
        for index in pairs[:: len(pairs) // 20 + 1]:
            one, other = self._box(index, 0), self._box(index + 1, 0)
            raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
            votes.append(abs(self.matrix.a) > abs(self.matrix.b) and other[1] - one[1] > abs(other[0] - one[0]))
        return 2 * sum(votes) > len(votes)

    def _setting(self, index: int, piece: int) -> tuple[_Style, float]:
        """A letter's style and baseline."""
        if piece:
            calls.letter_matrix(self.address, index, self.matrix_at)
            a, b, c, d, x, y = self.numbers[:]
            key = calls.font_of(piece), calls.font_size(self.address, index), a, b, c, d
            style = self.styles.get(key)
            if not style:
                style = self.styles[key] = self._new_style(index)
            if not a or not b:  # it does not slope, so all its letters share a baseline
                self.pieces[piece] = setting = style, upright(x, y, x, y, style.turn)[1]
                return setting
        else:  # a space that PDFium put in
            style = self._new_style(index)
        across, up = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self.handle, index, across, up)
        return style, upright(across.value, up.value, across.value, up.value, style.turn)[1]

    def _new_style(self, index: int) -> _Style:
        handle, matrix = self.handle, self.matrix
        raw.FPDFText_GetMatrix(handle, index, matrix)
        font_size = raw.FPDFText_GetFontSize(handle, index)
        turn = (round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) + 2 * (font_size < 0)) % 4
        if self.in_columns and turn == 0:
            turn = 3
        font = self.font.value if raw.FPDFText_GetFontInfo(handle, index, self.font, len(self.font), None) else b""
        bold, dingbats = _traits(font)
        # A font without a name is one of bitmaps, whose codes are usually its letters.
        is_unmapped = bool(font) and not dingbats and raw.FPDFText_HasUnicodeMapError(handle, index) == 1
        return _Style(abs(font_size) * math.hypot(matrix.c, matrix.d), turn, bold, dingbats, is_unmapped)

    def _word(self, index: int, text: str) -> Word:
        """Placed as its first letter is."""
        piece = calls.piece_at(self.address, index)
        (size, turn, bold, dingbats, is_unmapped), baseline = self.pieces.get(piece) or self._setting(index, piece)
        if is_unmapped and len(text) > 3:
            self.suspects.append(range(index, index + len(text)))
        if dingbats:
            text = text.translate(dingbats)
        left, top, right, bottom = self._box(index, turn)
        if not 0.2 * (bottom - top) < size or (size >= 20 and size >= 20 * (bottom - top)):  # a bitmap font's scale
            size = max(bottom - top, 1.6 * (right - left), 1)
        if not self.in_columns:  # the boxes of mathematical signs are far taller than their line
            top, bottom = baseline - 0.78 * size, baseline + 0.22 * size
        return Word(text.replace("\x02", "-"), left, top, right, bottom, size, bold, turn, index)

    def _plain_word(self, start: int, end: int) -> Word | None:
        """A short cut for most words of most pages: plain letters on a level line, in an ordinary font."""
        text = self.text[start:end]
        if not _PLAIN.fullmatch(text):
            return None
        piece = calls.piece_at(self.address, start)
        (size, turn, bold, dingbats, is_unmapped), baseline = self.pieces.get(piece) or self._setting(start, piece)
        if turn or dingbats or is_unmapped:
            return None
        calls.letter_box(self.address, start, self.rectangle_at)
        left, top, right, bottom = self.rectangle[:]
        if not 0.2 * (top - bottom) < size < 20 * (top - bottom):
            return None
        if end - start > 1:
            calls.letter_box(self.address, end - 1, self.rectangle_at)
            _, top, right, bottom = self.rectangle[:]
            if not (0 < right - left < 1.15 * size * len(text) and bottom < -baseline < top):
                return None
        return Word(text, left, baseline - 0.78 * size, right, baseline + 0.22 * size, size, bold, 0, start)

    def _token(self, start: int, end: int) -> list[Word]:
        text = self.text[start:end]
        word = self._word(start, text)
        if word.text != text.replace("\x02", "-") or not BOX_SIGNS.isdisjoint(text):
            return self._with_boxes(start, end)
        if not text.isalnum():
            text = word.text
            word.text = _BULLETS.sub("•", text.translate(_LIGATURES) if _WITH_LIGATURE.fullmatch(text) else text)
        if end - start == 1:
            return [word]
        _, top, right, bottom = self._box(end - 1, word.turn)
        size = word.size
        in_one_piece = 0 < right - word.left < 1.15 * size * len(word.text) and top < word.bottom and bottom > word.top
        if in_one_piece and not _ACCENT.search(text) and not self._may_hide_figures(start, end):
            word.right = right
            return [word]
        return _from_letters([self._word(index, self.text[index]) for index in range(start, end)])

    def _may_hide_figures(self, start: int, end: int) -> bool:
        """Whether it has digits and is drawn in pieces, so that some may be raised."""
        if not _DIGIT.search(self.text, start, end):
            return False
        return calls.piece_at(self.address, start) != calls.piece_at(self.address, end - 1)

    def _with_boxes(self, start: int, end: int) -> list[Word]:
        """A box is a word of its own, even where its label touches it."""
        letters = [self._word(index, self.text[index]) for index in range(start, end)]
        words = []
        for is_sign, group in groupby(letters, lambda letter: letter.text in BOX_SIGNS or letter.text in "✓✔✗✘"):
            part = list(group)
            words += part if is_sign else _from_letters(part)
        return words


@lru_cache(maxsize=256)
def _traits(font: bytes) -> tuple[bool, dict[int, str]]:
    return bool(_BOLD.search(font)), next((signs for name, signs in _DINGBATS.items() if name.search(font)), {})


def _from_letters(letters: list[Word]) -> list[Word]:
    for index, accent in enumerate(letters):
        if accent.text in _ACCENTS:
            middle = (accent.left + accent.right) / 2
            for base in letters[max(index - 1, 0) : index + 2]:
                if base.text.isalpha() and base.text not in _ACCENTS and base.left < middle < base.right:
                    base.text = unicodedata.normalize("NFC", base.text.replace("ı", "i") + _ACCENTS[accent.text])
                    accent.text = ""
                    break
    words: list[Word] = []
    for letter in letters:
        last = words[-1] if words else None
        if last and abs(letter.left - last.right) < last.size and (not letter.text or _are_level(last, letter)):
            last.text += letter.text
            last.right = max(last.right, letter.right)
        elif letter.text:
            words.append(letter)
    return words


def _are_level(word: Word, letter: Word) -> bool:
    step = abs(letter.bottom - word.bottom) / word.size
    if _DIGIT.search(word.text[-1] + letter.text):
        return step < 0.12 and abs(letter.size - word.size) < 0.15 * word.size
    return step < 0.5 and not (step > 0.12 and _DIGIT.search(word.text))


def _without_doubles(words: list[Word]) -> list[Word]:
    """Shadows and false bold print a word twice, almost in the same place."""
    doubles = set()
    by_text: dict[str, list[Word]] = defaultdict(list)
    for word in words:
        by_text[word.text].append(word)
    for same in by_text.values():
        if len(same) == 1:
            continue
        same.sort(key=attrgetter("top"))
        for index, word in enumerate(same[1:], 1):
            if word.top - same[index - 1].top > 0.15 * word.size:
                continue
            reach = min(0.15 * word.size, 0.4 * (word.right - word.left))
            for other in same[max(index - 4, 0) : index]:
                if word.top - other.top < reach > abs(word.left - other.left):
                    doubles.add(max(word.drawn, other.drawn))
    return [word for word in words if word.drawn not in doubles] if doubles else words
