"""The stretches of a document that one question is written from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rag.excerpts import Excerpt, excerpts_of, is_heading
from rag.models import HEADING_JOINT, Passage
from search.terms import content_terms

SHORTEST, LONGEST = 250, 900  # characters; a shorter block joins the next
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


def paragraphs_of(passages: Sequence[Passage]) -> list[Paragraph]:
    """The weightiest first: those that hold the author's key terms, and the words that the others keep using."""
    terms = [(one, set(content_terms(one.text))) for passage in passages for one in _paragraphs(passage)]
    counts = Counter(term for _paragraph, held in terms for term in held)

    def weight(paragraph: Paragraph, held: set[str]) -> float:
        text = paragraph.text.casefold()
        key_terms = sum(term.casefold() in text for term in paragraph.passage.document.key_terms)
        return sum(math.log(counts[term]) for term in held) / (len(held) + 20) + 0.2 * min(key_terms, 4)

    ranked = sorted(terms, key=lambda pair: -weight(*pair))
    return [paragraph for paragraph, held in ranked if len(held) >= LEAST_TERMS]


def _paragraphs(passage: Passage) -> Iterator[Paragraph]:
    gathered: list[Excerpt] = []
    for excerpt in excerpts_of(passage):
        if is_heading(excerpt):
            continue
        length = sum(len(one.text) for one in gathered)
        opens_block = passage.text[: excerpt.start].endswith("\n\n")
        if gathered and (length + len(excerpt.text) > LONGEST or (opens_block and length >= SHORTEST)):
            yield Paragraph(passage, gathered)
            gathered = []
        gathered.append(excerpt)
    if gathered:
        yield Paragraph(passage, gathered)
