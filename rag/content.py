"""The parts of a passage that teach its subject, without the captions, aims, exercises and links around them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rag.classifiers import apparatus
from rag.classifiers.labels import label_of
from rag.excerpts import Excerpt, is_heading

OPENING = 160  # characters of a block, which tell what it is
_LIST_ITEM = re.compile(r"(?:•|\d{1,2}\.) ")


def content_blocks(excerpts: Sequence[Excerpt]) -> list[list[Excerpt]]:
    """The excerpts are one passage's."""
    content, is_content = [], True
    for place, block in enumerate(_blocks(excerpts)):
        text = " ".join(one.text for one in block)
        if not (place and _LIST_ITEM.match(text)):  # an item goes with the words that lead into its list
            is_content = not text.endswith("?") and not _is_apparatus(text[:OPENING])
        if is_content:
            content.append(block)
    return content


def _blocks(excerpts: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
    block: list[Excerpt] = []
    for excerpt in excerpts:
        if block and excerpt.passage[: excerpt.start].endswith("\n\n"):
            yield block
            block = []
        if not is_heading(excerpt):
            block.append(excerpt)
    if block:
        yield block


@lru_cache(2048)  # a quiz looks at the same blocks for each of its questions
def _is_apparatus(opening: str) -> bool:
    return label_of(apparatus.classifier, apparatus.judge, opening) == "apparatus"
