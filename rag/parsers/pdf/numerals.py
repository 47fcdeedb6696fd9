"""Powers and fractions, whose digits would otherwise join the number before them."""

import re
from dataclasses import replace

from rag.parsers.appearance import raised
from rag.parsers.pages.geometry import Rectangle, Word, WordIndex, join_words

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ORDINAL = re.compile(r"(st|nd|rd|th|e|er|re|ère|ème|nde?|[oaºª])\W*", re.I)
_SMALL_FRACTION = re.compile(r"\d+[/⁄]\d*")
_POWER = re.compile(r"([-−–+]?\d+(?:,\d+)*[+−]?)(\W*)")
_SLASHES = ("/", "⁄", "∕")


def with_stacked_fractions(words: list[Word], bars: list[Rectangle]) -> list[Word]:
    """What stands over and under a bar in a line of text becomes one word, such as 1/4."""
    bars = [bar for bar in bars if bar[2] - bar[0] < 200]
    if not bars:
        return words
    index = WordIndex(words)
    replaced: dict[int, list[Word]] = {}
    for left, top, right, bottom in sorted(bars, key=lambda bar: bar[2] - bar[0]):
        level = (top + bottom) / 2
        near = [
            word for word in index.between(level - 16, level + 16) if left - 14 < word.right and word.left < right + 14
        ]
        if len(near) < 3:
            continue
        on_bar = sorted((word for word in near if left < (word.left + word.right) / 2 < right), key=lambda w: w.left)
        upper = [word for word in on_bar if -0.3 < (level - word.bottom) / word.size < 0.6]
        lower = [word for word in on_bar if -0.3 < (word.top - level) / word.size < 0.6]
        if not upper or not lower or any(id(word) in replaced for word in upper + lower):
            continue
        # An underline has its neighbours on the line above it, and a table's rule has none at its own height.
        beside = [
            w for w in near if 0.25 < (level - w.top) / w.size < 0.72 and not left < (w.left + w.right) / 2 < right
        ]
        if beside and _fill(upper, lower, left, right):
            replaced.update((id(word), []) for word in upper + lower)
            text = f"{_term(upper)}/{_term(lower)}"
            first = min(upper + lower, key=lambda word: word.drawn)
            line = max(beside, key=lambda word: word.size)
            fraction = replace(
                first, text=text, left=left, right=right, top=line.top, bottom=line.bottom, size=line.size
            )
            before = [word for word in beside if word.left < left and word.text[-1].isalnum()]
            fraction.left = max([left, *(word.right + 0.1 * line.size for word in before)])
            replaced[id(first)] = [fraction]
    return [one for word in words for one in replaced.get(id(word), [word])] if replaced else words


def _fill(upper: list[Word], lower: list[Word], left: float, right: float) -> bool:
    """Whether both are centred on the bar, and the longer is as long as it."""
    size = upper[0].size
    gaps = [(part[0].left - left, right - part[-1].right) for part in (upper, lower)]
    is_centred = all(abs(before - after) < 0.6 * size and min(before, after) > -0.3 * size for before, after in gaps)
    return is_centred and min(map(sum, gaps)) < 1.2 * size


def _term(words: list[Word]) -> str:
    text = join_words(with_raised_figures([replace(word) for word in words]))
    return f"({text})" if re.search(r".[-−+·× /]", text) else text


def with_raised_figures(words: list[Word]) -> list[Word]:
    """Changes the words in place: a raised 3 becomes ³, and a raised 1 before "/4" gets a space before it."""
    for at in range(1, len(words)):
        last, word = words[at - 1], words[at]
        if word.bottom == last.bottom and word.size == last.size:
            continue
        size = max(last.size, word.size)
        if not -0.25 * size < word.left - last.right < 0.3 * size or word.size > 1.05 * last.size:
            if _is_leading_mark(last, word, words[at - 2] if at > 1 else None):
                last.text = raised(last.text)
            continue
        rise = (_baseline(last) - _baseline(word)) / size
        is_smaller = word.size < 0.88 * last.size
        is_raised = (0.15 if is_smaller else 0.25) < rise < 0.75
        after_digit = last.text[-1].isdecimal()
        following = words[at + 1].text if at + 1 < len(words) else ""
        is_fraction = _SMALL_FRACTION.match(word.text) or (word.text.isdecimal() and following.startswith(_SLASHES))
        if is_fraction and (is_raised or is_smaller) and _has_small_denominator(words[at : at + 3], last):
            if after_digit:
                word.left = max(word.left, last.right + 0.1 * size)
        elif is_raised and last.text not in _SLASHES and (is_smaller or not _is_lowered(words, at - 1)):
            word.text = _as_power(word.text, after_digit)
        elif after_digit and is_smaller and -0.65 < rise < -0.08:
            word.text = word.text.translate(_LOWERED)
    return words


def _baseline(word: Word) -> float:
    return word.bottom - 0.22 * word.size


def _is_lowered(words: list[Word], at: int) -> bool:
    return at > 0 and _baseline(words[at]) - _baseline(words[at - 1]) > 0.08 * words[at].size


def _has_small_denominator(parts: list[Word], whole: Word) -> bool:
    """As a fraction has. In 10³/2 the 2 is of full size, and in a raised 1/2 all is one word."""
    if not parts[0].text.isdecimal():
        is_power = parts[0].text[-1].isdecimal() and _baseline(whole) - _baseline(parts[0]) > 0.25 * whole.size
        return not is_power
    denominator = parts[-1] if parts[1].text in _SLASHES else parts[1]
    return parts[1].text[0] != "/" or denominator.size < 0.88 * whole.size


def _as_power(text: str, after_digit: bool) -> str:
    if power := _POWER.fullmatch(text):
        return raised(power[1].replace("–", "−")) + power[2]
    if not after_digit or _ORDINAL.fullmatch(text) or not any(map(str.isalnum, text)):
        return text
    return f"^{text}" if text.isalnum() or text[0] in "([" else f"^({text})"


def _is_leading_mark(mark: Word, word: Word, before: Word | None) -> bool:
    """Whether it is a footnote's number or an isotope's, raised before the word that it belongs to."""
    if not mark.text.isdecimal() or word.text.startswith(_SLASHES) or mark.size > 0.88 * word.size:
        return False
    is_numerator = before is not None and before.text.endswith(_SLASHES)
    is_close = -0.25 < (word.left - mark.right) / word.size < 0.1
    return is_close and not is_numerator and 0.15 < (_baseline(word) - _baseline(mark)) / word.size < 0.75
