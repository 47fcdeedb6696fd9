"""Cuts a reply into the pieces that are checked one by one: sentences, rows, and whole blocks of code or maths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from rag.checking.verbatim import BLOCK, inside, verbatim_spans
from text.sentences import sentences

Kind = Literal["sentence", "frame", "row", "block"]  # a frame arranges other segments: a heading, a lead-in, a rule

_BULLET = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])(?:\s+|$))?")
_FRAME = re.compile(r"#{1,6} .*|[-=*_|:\s]+|\*\*[^*.]+\*\*:?")
_TABLE_RULE = re.compile(r"\n[ \t]*+\|?[ \t]*+:?-{2,}")
_LINE_START = regex.compile(r"(?rm)^[^\S\n]*")  # matched backwards
_CLOSERS = re.compile(r"[*_]*")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Segment:
    start: int
    end: int
    kind: Kind


def segments(text: str) -> list[Segment]:
    """In order. Between them stand only white space and the marks of lists and quotations."""
    found: list[Segment] = []
    at = 0
    for block in BLOCK.finditer(text):
        if not _LINE_START.match(text, pos=0, endpos=block.start()):
            continue  # maths in the middle of a line belongs to its sentence
        found += _prose(text, at, block.start())
        found.append(Segment(block.end() - len(block[0].lstrip()), block.end(), "block"))
        at = block.end()
    return [*found, *_prose(text, at, len(text))]


def _prose(text: str, start: int, end: int) -> Iterator[Segment]:
    whole = verbatim_spans(text[start:end])
    flat = re.sub(r"\n", lambda match: " " if inside(match.start(), whole) else "\n", text[start:end])
    for line in re.finditer(r"\S(?:.*\S)?", flat):
        bullet = _BULLET.match(line[0])
        first = line.start() + (bullet.end() if bullet else 0)
        last = line.end()
        if first == last:
            continue
        if _FRAME.fullmatch(flat, first, last):
            yield Segment(start + first, start + last, "frame")
        elif flat[first] == "|":
            yield Segment(start + first, start + last, "frame" if _TABLE_RULE.match(flat, last) else "row")
        else:
            for left, right in _sentences(flat, first, last, whole):
                lead_in = flat[left:right].rstrip("*_").endswith((":", "："))
                yield Segment(start + left, start + right, "frame" if lead_in else "sentence")


def _sentences(text: str, start: int, end: int, whole: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    at = counted = start
    in_bold = False
    for _, length in sentences(text[start:end])[:-1]:
        closers = _CLOSERS.match(text, start + length, end)
        stop = closers.end() if closers else start + length
        in_bold ^= text.count("**", counted, stop) % 2 == 1
        counted = stop
        if at < stop < end and not inside(stop, whole) and not in_bold:
            yield at, stop
            space = _SPACE.match(text, stop, end)
            at = space.end() if space else stop
    yield at, end
