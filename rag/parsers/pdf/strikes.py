"""Leave out text that is struck through."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from rag.parsers.pages.geometry import Rectangle, Word, WordIndex, runs_of

_HIGHEST, _LOWEST = 0.3, 0.68  # where a strike passes, in shares of a letter's height from its top


def without_struck(
    words: list[Word], bars: list[Rectangle], strikes: list[Rectangle], letters_of: Callable[[Word], list[Word]]
) -> list[Word]:
    """`strikes` are known to be such. Of the `bars`, only those are that begin and end with the text they cross."""
    if not bars and not strikes:
        return words
    index = WordIndex(words)
    struck: dict[int, set[int]] = defaultdict(set)  # the places of letters, by the id of their word
    for bar, is_known in [*((bar, True) for bar in strikes), *((bar, False) for bar in bars)]:
        left, top, right, bottom = bar
        near = [word for word in index.between(top - 20, bottom + 20) if word.left < right and left < word.right]
        crossed = [word for word in near if _crosses(bar, word, is_known)]
        if crossed and (is_known or _is_strike(bar, crossed)):
            for word in crossed:
                for at, letter in enumerate(letters_of(word)):
                    if bar[0] <= (letter.left + letter.right) / 2 <= bar[2] and _crosses(bar, letter, is_known):
                        struck[id(word)].add(at)
    if not struck:
        return words
    kept: list[Word] = []
    for run in runs_of(words):
        start = len(kept)
        for word in run.words:
            kept += _remains(letters_of(word), struck[id(word)]) if id(word) in struck else [word]
        for last, word in pairwise(kept[start:]):  # the hole in the line is no gutter
            word.is_attached = word.left - last.right > 0.5 * word.size
    return kept


def _crosses(bar: Rectangle, word: Word, is_known: bool) -> bool:
    share = ((bar[1] + bar[3]) / 2 - word.top) / word.size
    return 0.1 < share < 0.9 if is_known else _HIGHEST < share < _LOWEST


def _is_strike(bar: Rectangle, crossed: list[Word]) -> bool:
    """A table's rule, or a line of a chart, runs on past the text."""
    left, _, right, _ = bar
    size = max(word.size for word in crossed)
    overhang = max(min(word.left for word in crossed) - left, right - max(word.right for word in crossed))
    covered = sum(min(word.right, right) - max(word.left, left) for word in crossed)
    is_text = any(sign.isalnum() for word in crossed for sign in word.text)
    is_level = all(abs(word.bottom - crossed[0].bottom) < 0.1 for word in crossed)
    is_within = all(left - 1 < word.left and word.right < right + 1 for word in crossed)
    is_row = len(crossed) > 2 and is_level and is_within and overhang < 6 * size  # of a table, struck as a whole
    return is_text and covered > 0.3 * size and (is_row or (overhang < size and covered > 0.4 * (right - left)))


def _remains(letters: list[Word], struck: set[int]) -> list[Word]:
    """What is left of a word: "£", a struck "80" and "95" are "£95"."""
    kept = [letter for at, letter in enumerate(letters) if at not in struck]
    return [replace(kept[0], text="".join(one.text for one in kept), right=kept[-1].right)] if kept else []
