"""Ways of cutting a document into passages. Each passage is a span of one page's text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex
from django.conf import settings
from django.utils.module_loading import import_string

from rag.parsers import Block, ParsedDocument, ParsedPage
from text.sentences import sentences, trimmed

SIZE = 1200  # in characters of an alphabet
UNCUT = 1.7  # a block up to so many times the size stays whole, which is about what an embedder reads
LONGEST_HEADING = 200
LONGEST_TABLE_HEADER = 400

Span = tuple[int, int]

_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")


@dataclass(frozen=True)
class Chunk:
    page: ParsedPage
    start: int
    end: int
    headings: tuple[str, ...] = ()
    table_header: str = ""


Chunker = Callable[[ParsedDocument], Iterable[Chunk]]


def by_structure(document: ParsedDocument) -> Iterator[Chunk]:
    """Whole paragraphs under one heading. What is too long is cut between sentences, and a table between rows."""
    outline: list[Block] = []
    for page in document.pages:
        text = page.text
        size = _size_for(text)
        chunk: Chunk | None = None
        only_headings = True
        for block, start, end in _placed(page):
            is_heading = block.kind == "heading"
            if is_heading:
                outline = [*(above for above in outline if above.level < block.level), block]
            headings = tuple(above.text[:LONGEST_HEADING] for above in outline)
            header = block.text.partition("\n")[0][:LONGEST_TABLE_HEADER] if block.kind == "table" else ""
            for index, (first, last) in enumerate(_parts(text, start, end, size, by_line=block.kind != "paragraph")):
                if chunk and only_headings:
                    joins = chunk.end - chunk.start <= size // 2
                else:
                    joins = chunk is not None and not is_heading and last - chunk.start <= size
                if chunk and joins:
                    chunk = Chunk(page, chunk.start, last, headings, chunk.table_header)
                    only_headings &= is_heading
                    continue
                if chunk:
                    yield chunk
                chunk = Chunk(page, first, last, headings, header if index else "")
                only_headings = is_heading
        if chunk:
            yield chunk


def by_fixed_windows(document: ParsedDocument) -> Iterator[Chunk]:
    """Windows of one size that overlap by a fifth, blind to structure."""
    for page in document.pages:
        text = page.text
        fifths = list(_cut(text, 0, len(text), _size_for(text) // 7))
        yield from (Chunk(page, *span) for span in _windows(fifths, 5, 4))


def by_sentence_windows(document: ParsedDocument) -> Iterator[Chunk]:
    """Three sentences at a time, the last of which also begins the next passage."""
    for page in document.pages:
        text = page.text
        size = _size_for(text) // 3
        spans = [part for span in sentences(text) for part in _cut(text, *span, size)]
        yield from (Chunk(page, *span) for span in _windows(spans, 3, 2))


CHUNKERS: dict[str, Chunker] = {"structure": by_structure, "fixed": by_fixed_windows, "sentences": by_sentence_windows}


def chunker(name: str = "") -> Chunker:
    """One of CHUNKERS, or a function by its dotted path. Raises ImportError."""
    name = name or settings.LIBRARY_CHUNKER
    return CHUNKERS.get(name) or import_string(name)


def _size_for(text: str) -> int:
    """A Chinese, Japanese or Korean character says, and costs, about three times as much as a letter."""
    sample = text[:: len(text) // 2000 + 1]
    return int(SIZE / (1 + 2 * len(_DENSE.findall(sample)) / max(len(sample), 1)))


def _placed(page: ParsedPage) -> Iterator[tuple[Block, int, int]]:
    start = 0
    for block in page.blocks:
        yield block, start, start + len(block.text)
        start += len(block.text) + len("\n\n")


def _parts(text: str, start: int, end: int, size: int, *, by_line: bool) -> Iterator[Span]:
    """The block in the fewest parts that fit, of about equal length."""
    if end - start <= size * UNCUT:
        yield from trimmed(text, start, end)
        return
    block = text[start:end]
    units = [line.span() for line in regex.finditer(r"[^\n]+", block)] if by_line else sentences(block)
    spans = [part for first, last in units for part in _cut(text, start + first, start + last, size)]
    if not spans:
        return
    even = len(block) / -(-len(block) // size)
    first, last = spans[0]
    for next_first, next_last in spans[1:]:
        if next_last - first > size or last - first >= even:
            yield first, last
            first = next_first
        last = next_last
    yield first, last


def _cut(text: str, start: int, end: int, size: int) -> Iterator[Span]:
    """Spans of at most `size`, cut at a space where there is one."""
    while end - start > size:
        space = max(text.rfind(blank, start + size // 2, start + size) for blank in " \n")
        stop = space if space > start else start + size
        yield from trimmed(text, start, stop)
        start = stop
    yield from trimmed(text, start, end)


def _windows(spans: list[Span], length: int, step: int) -> Iterator[Span]:
    for first in range(0, max(len(spans) - length + step, min(len(spans), 1)), step):
        yield spans[first][0], spans[min(first + length, len(spans)) - 1][1]
