"""Clauses that the grammar made nothing of, kept in the user's own words where their meaning is personal and lasting."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from memory.learning.proposals import Proposal, proposal_from
from memory.learning.words import spelled_out
from memory.sensitive import topic_of_fact
from search.judging import Judge
from search.language import ENGLISH, language_of
from search.terms import content_terms

LASTING, LASTING_IF_PRIVATE = 0.15, -0.4  # a private matter only waits for the user's consent
MOST_CLAUSES = 8
LONGEST_WORDS = 24

_OPENING = re.compile(
    r"^(?:(?:so|and|but|oh|ok|okay|well|ugh|omg|lol|hey|hi|also|btw|fyi|anyway|yeah|yes)\b\W* )+", re.I
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|that|this|these|those|they|he|she|his|her|their|which|if|maybe|I wish|make|write|save)\b", re.I
)

judge = Judge(Path(__file__).with_name("lasting.txt"), Path(__file__).with_name("passing.txt"), spelling=spelled_out)


def told_in_other_words(clauses: Sequence[str], today: date) -> Iterator[Proposal]:
    """Raises ModelError."""
    said = {quote: words for quote in clauses if _stands_alone(words := _OPENING.sub("", spelled_out(quote)))}
    chosen = list(said.items())[:MOST_CLAUSES]
    scores = judge.scores([words for _, words in chosen], background=True) if chosen else []
    for (quote, words), score in zip(chosen, scores, strict=True):
        if score > (LASTING_IF_PRIVATE if topic_of_fact(words) else LASTING):
            yield proposal_from(words, quote, today)


def _stands_alone(words: str) -> bool:
    return (
        len(content_terms(words)) > 1
        and len(words.split()) <= LONGEST_WORDS
        and not re.search(r"\d{3}(?<!\b19\d)(?<!\b20\d)|[^\W\d]\d", words)  # it might be a code of some kind
        and not re.search(r"\b(?:it|them|one|(?<=, )me)\b", words)
        and not _LEANS_ON_CONTEXT.match(words)
        and language_of(words) == ENGLISH
    )
