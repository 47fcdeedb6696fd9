"""Tells the blocks of a passage that teach its subject from the captions, aims, exercises and links around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rag.classifiers import apparatus
from rag.classifiers.labels import label_of
from rag.excerpts import Excerpt, is_heading

OPENING = 160  # characters of a block, which tell what it is
_LIST_ITEM = re.compile(r"(?:•|\d{1,2}\.) ")


@dataclass(frozen=True)
class Block:
    excerpts: list[Excerpt]
    teaches: bool  # a guess, so those that do not are kept as a last resort


def blocks_of(excerpts: Sequence[Excerpt]) -> Iterator[Block]:
    """The excerpts are one passage's."""
    teaches = True
    for place, block in enumerate(_split(excerpts)):
        text = " ".join(one.text for one in block)
        if not (place and is_list_item(text)):  # an item goes with the words that lead into its list
            teaches = not text.endswith("?") and not _is_apparatus(text[:OPENING])
        yield Block(block, teaches)


def is_list_item(text: str) -> bool:
    return bool(_LIST_ITEM.match(text))


def _split(excerpts: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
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
