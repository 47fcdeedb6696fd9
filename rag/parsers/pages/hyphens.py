"""Join lines, and the words that were broken at their ends."""

import re
from collections.abc import Container, Iterable, Sequence

from rag.parsers.cleaning import space_between

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]++)[-‐]$")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller"}


def vocabulary_of(lines: Iterable[str]) -> set[str]:
    """The words that a document spells out whole."""
    words, after_break = set(), False
    for line in lines:
        found = _WORD.findall(line.lower())
        broken = line.endswith("-")
        words.update(found[after_break : len(found) - broken])
        after_break = broken
    return words


def join_lines(lines: Sequence[str], vocabulary: Container[str] = ()) -> str:
    parts = list(lines[:1])
    for line in lines[1:]:
        above = parts[-1]
        broken = _BROKEN.search(above[-40:])
        rest = _WORD.match(line)
        if broken and rest and rest[0] in _CONJUNCTIONS and (broken[1] + rest[0]).lower() not in vocabulary:
            parts.append(" ")
        elif broken and rest and _is_one_word(broken[1], rest[0], vocabulary):
            parts[-1] = above[:-1]
        elif not re.search(r"\xad$|\w[-‐–—]$", above[-2:]):
            parts.append(space_between(above, line))
        parts.append(line)
    return "".join(parts)


def _is_one_word(start: str, rest: str, vocabulary: Container[str]) -> bool:
    if (start + rest).lower() in vocabulary:
        return True
    if f"{start}-{rest}".lower() in vocabulary or len(start) < 2 or start[-1].isupper() != rest[0].isupper():
        return False
    return "-" not in rest and not all(len(half) > 3 and half.lower() in vocabulary for half in (start, rest))
