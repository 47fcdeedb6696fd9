"""The stretches of a document that one question is written from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rag.content import content_blocks
from rag.excerpts import Excerpt, excerpts_of
from rag.models import HEADING_JOINT, Passage
from search.terms import content_terms

SHORTEST = 250  # characters; a shorter block joins the next
LEAST_TERMS = 6


@dataclass(frozen=True)
class Paragraph:
    passage: Passage
    excerpts: Sequence[Excerpt]

    @property
    def start(self) -> int:
        return self.excerpts[0].start

    @property
    def heading(self) -> str:
        return self.passage.heading.rpartition(HEADING_JOINT)[2]

    @property
    def text(self) -> str:
        body = "".join(excerpt.gap + excerpt.text for excerpt in self.excerpts).strip()
        return "\n".join(filter(None, [self.excerpts[0].table_header, body]))


def paragraphs_of(passages: Sequence[Passage]) -> Iterator[Paragraph]:
    """In order, since a section opens with its main idea, but with the scraps last."""
    scraps = []
    for passage in passages:
        for paragraph in _paragraphs(passage):
            if len(paragraph.text) >= SHORTEST:
                yield paragraph
            elif len(set(content_terms(paragraph.text))) >= LEAST_TERMS:
                scraps.append(paragraph)
    yield from scraps


def _paragraphs(passage: Passage) -> Iterator[Paragraph]:
    gathered: list[Excerpt] = []
    for block in content_blocks(excerpts_of(passage)):
        gathered += block
        if sum(len(one.text) for one in gathered) >= SHORTEST:
            yield Paragraph(passage, gathered)
            gathered = []
    if gathered:
        yield Paragraph(passage, gathered)
