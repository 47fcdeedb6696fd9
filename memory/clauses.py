"""Cuts clauses out of a text. The gap looks the same whatever stood there, so it gives nothing away."""

import re
from collections.abc import Iterable

from search.sentences import sentences

Span = tuple[int, int]

GAP = "[…]"

_JOINT = re.compile(
    r"[,;:](?:\s+(?:and|but|so)\b)?\s+|\s+(?:and|but|because|while|although|und|aber|et|mais|pero|[-–—])\s+|[，；、]|\s*\[…\]\s*",
    re.IGNORECASE,
)
_GAPS = re.compile(r"\[…\](?:(?:[\W_]|\b(?:and|but|so|because)\b)*?\[…\])+")


def clauses(text: str, within: Span | None = None) -> list[Span]:
    found = []
    for start, end in [within] if within else sentences(text):
        for joint in _JOINT.finditer(text, start, end):
            found.append((start, joint.start()))
            start = joint.end()
        found.append((start, start + len(text[start:end].rstrip(".!?。 "))))
    return [(start, end) for start, end in found if says_something(text[start:end])]


def says_something(text: str) -> bool:
    return any(character.isalnum() for character in text)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def find_quote(text: str, quote: str) -> list[Span]:
    """Where the quote stands, whatever its case and spacing."""
    words = quote.strip(".!?。 ").split()
    pattern = r"\s+".join(map(re.escape, words))
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if words else []


def cut_out(text: str, spans: Iterable[Span]) -> str:
    """The text with a gap for each span, or "" if nothing else is left."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        pieces += [text[position:start], GAP]
        position = max(position, end)
    if not pieces:
        return text
    rest = _GAPS.sub(GAP, "".join(pieces) + text[position:])
    return rest if says_something(rest) else ""
