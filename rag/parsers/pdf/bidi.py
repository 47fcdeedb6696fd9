"""Words of right-to-left scripts. PDFs store their letters in any order, so only their places can be trusted."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from rag.parsers.pages.geometry import RIGHT_TO_LEFT, Word, is_right_to_left, side_by_side

_LEFT_TO_RIGHT_SIGN = "[0-9A-Za-z\xc0-\u052f\u0660-\u0669\u06f0-\u06f9]"
_STRETCH = re.compile(f"{_LEFT_TO_RIGHT_SIGN}(?:[-.,:/@_'+\u066b\u066c]*{_LEFT_TO_RIGHT_SIGN})*|.", re.S)
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")


def words_from(letters: Iterable[Word]) -> list[Word]:
    lines: list[list[Word]] = []
    marks = []
    for letter in letters:
        if unicodedata.category(unicodedata.normalize("NFKC", letter.text)[-1]) == "Mn" and letter.text > "\u0590":
            marks.append((len(lines) - 1, letter))
        elif lines and lines[-1][-1].turn == letter.turn and side_by_side(lines[-1][-1], letter):
            lines[-1].append(letter)
        else:
            lines.append([letter])
    lines = [_glyphs(line) for line in lines]
    for index, mark in marks:
        near = [glyph for line in lines[max(index - 1, 0) : index + 3] for glyph in line if glyph.text.strip()]
        if near:
            min(near, key=lambda glyph: _distance(glyph, mark)).text += unicodedata.normalize("NFKC", mark.text).strip()
    return [word for line in lines for word in _words(line)]


def _distance(glyph: Word, mark: Word) -> float:
    across = abs(glyph.left + glyph.right - mark.left - mark.right) / 2
    return across + max(abs(glyph.bottom - mark.bottom) - 0.6 * glyph.size, 0) * 10


def _glyphs(letters: list[Word]) -> list[Word]:
    """From the left. The letters of a ligature share a box, and PDFium hands them out backwards."""
    glyphs = []
    for _, group in groupby(letters, lambda letter: (letter.left, letter.right, letter.text.isspace())):
        same = list(group)
        text = "".join(letter.text for letter in same)
        backwards = RIGHT_TO_LEFT.match(text) and text != "الله" and not (len(text) == 2 and text[0] == "ل")
        glyphs.append(replace(same[0], text=text[::-1] if backwards else text))
    return sorted(glyphs, key=lambda glyph: glyph.left + glyph.right)


def _words(glyphs: list[Word]) -> list[Word]:
    groups: list[list[Word]] = [[]]
    for glyph in glyphs:
        if glyph.text.isspace():
            if glyph.right - glyph.left > 0.05 * glyph.size:
                groups.append([])
        elif groups[-1] and glyph.left - max(other.right for other in groups[-1][-3:]) > 0.15 * glyph.size:
            groups.append([glyph])
        else:
            groups[-1].append(glyph)
    from_right = is_right_to_left("".join(glyph.text for glyph in glyphs))
    words = [_word(group, from_right) for group in groups if group]
    if from_right:
        words.reverse()
    for word, drawn in zip(words, sorted(word.drawn for word in words), strict=True):
        word.drawn = drawn
    return words


def _word(glyphs: list[Word], from_right: bool) -> Word:
    texts = [glyph.text for glyph in glyphs]
    if from_right or RIGHT_TO_LEFT.search("".join(texts)):
        stretches = _STRETCH.finditer("".join(text[0] for text in texts))
        texts = ["".join(texts[stretch.start() : stretch.end()]) for stretch in stretches][::-1]
        # Makers disagree on whether a bracket is stored as it looks or as it is meant.
        if len(texts) > 1:
            last = -2 if texts[-1] in ".,،:؛" else -1
            texts[0] = texts[0].translate(_MIRRORED) if texts[0] in ")]}»" else texts[0]
            texts[last] = (
                texts[last].translate(_MIRRORED) if texts[last] in "([{«" and len(texts) > -last else texts[last]
            )
    # Letters that join may overhang, and the space beside them must still count as one.
    inset = min(0.05 * glyphs[0].size, (glyphs[-1].right - glyphs[0].left) / 4)
    return replace(glyphs[0], text="".join(texts), left=glyphs[0].left + inset, right=glyphs[-1].right - inset)
