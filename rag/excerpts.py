"""Cuts passages into the sentences that can be quoted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rag.models import Passage
from text.sentences import sentences, trimmed

LONGEST_QUOTE = 590
CELL_BREAK = " | "


@dataclass(frozen=True)
class Citation:
    document_id: int
    passage_id: int
    page: int | None
    quote: str
    end: int = 0  # the offset in the reply after which the marker goes


@dataclass(frozen=True)
class Excerpt:
    """One sentence of a document, in its own words."""

    document_id: int
    passage_id: int
    page: int | None
    text: str
    place: tuple[int, int] = (0, 0)  # the passage's position in the document, and the sentence's in the passage
    start: int = 0  # in the passage
    title: str = ""  # the document's own, or else its name
    name: str = ""
    heading: str = ""
    table_header: str = ""  # if it is a row
    gap: str = "\n"  # the white space before it
    passage: str = field(default="", repr=False)  # the text around it

    def cite(self, end: int = 0) -> Citation:
        return Citation(self.document_id, self.passage_id, self.page, self.text, end)


def excerpts_of(passage: Passage) -> list[Excerpt]:
    """Its sentences and table rows, in order."""
    text, before = passage.text, 0
    found: list[Excerpt] = []
    for start, end, table_header in _spans(passage):
        if any(map(str.isalnum, text[start:end])):
            found.append(
                Excerpt(
                    passage.document_id,
                    passage.pk,
                    passage.page,
                    text[start:end],
                    place=(passage.position, len(found)),
                    start=start,
                    title=passage.document.title or passage.document.name,
                    name=passage.document.name,
                    heading=passage.heading,
                    table_header=table_header,
                    gap="\n" if "\n" in text[before:start] else " ",
                    passage=text,
                )
            )
            before = end
    return found


def without_overlap(passages: Iterable[Passage]) -> list[list[Excerpt]]:
    """The excerpts of each passage, but for those that an earlier one gave: some chunkers' passages overlap."""
    seen: set[tuple[int, int | None, int, str]] = set()
    groups = []
    for passage in passages:
        placed = {(e.document_id, e.page, passage.start + e.start, e.text): e for e in excerpts_of(passage)}
        groups.append([excerpt for key, excerpt in placed.items() if key not in seen])
        seen.update(placed)
    return groups


def one_quote(excerpts: Sequence[Excerpt]) -> str:
    """The first excerpt, widened to take in those others that stand near it in its passage."""
    first = excerpts[0]
    start, end = first.start, first.start + len(first.text)
    for other in excerpts[1:]:
        wider = min(start, other.start), max(end, other.start + len(other.text))
        if other.passage_id == first.passage_id and wider[1] - wider[0] <= LONGEST_QUOTE:
            start, end = wider
    return first.passage[start:end]


def is_heading(excerpt: Excerpt) -> bool:
    return excerpt.text in excerpt.heading.split(" › ")


def _spans(passage: Passage) -> Iterator[tuple[int, int, str]]:
    offset, header = 0, passage.table_header
    for line in passage.text.split("\n"):
        is_row = CELL_BREAK in line
        header = header if is_row else ""
        for start, end in trimmed(line, 0, len(line)) if is_row else sentences(line):
            for first, last in _short_enough(line, start, end):
                yield offset + first, offset + last, header
        header = (header or line[:LONGEST_QUOTE]) if is_row else ""
        offset += len(line) + 1


def _short_enough(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_QUOTE:
        earliest = start + LONGEST_QUOTE // 3
        latest = min(start + LONGEST_QUOTE, end - 60)
        breaks = (text.rfind(mark, earliest, latest) for mark in ("; ", "；", ": ", CELL_BREAK, ", ", "，", " "))
        stop = next((place + 1 for place in breaks if place > 0), latest)
        yield from trimmed(text, start, stop)
        start = stop
    yield from trimmed(text, start, end)
