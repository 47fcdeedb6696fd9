"""What the grammar made nothing of, judged by its nearness to labelled examples."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from memory.learning.framing import own_voice
from memory.learning.proposals import Proposal, proposal_from
from memory.learning.words import spelled_out
from memory.sensitive import topic_of_fact
from search.judging import Judge
from search.language import ENGLISH, language_of
from search.terms import content_terms

LASTING, LASTING_IF_PRIVATE = 0.3, -0.4  # a private matter only waits for the user's consent
FORGETTING = 0.4  # high, since a mistake deletes
MOST_CLAUSES = 8
LONGEST_WORDS = 24

_OPENING = re.compile(
    r"^(?:(?:so|and|but|oh|ok|okay|well|ugh|omg|lol|hey|hi|also|btw|fyi|anyway|yeah|yes)\b\W* )+", re.I
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it|that|this|these|those|they|he|she|his|her|their|which|if|maybe|I wish|make|write|save)\b", re.I
)

_MAY_ASK_TO_FORGET = re.compile(
    r"\b(?:forg[eo]t|(?:un)?remember|memor|delet|eras|wip|purg|scrap|remov|sav(?:e|ed|ing)\b|stor(?:e|ed|ing)\b|record|notes?\b|know|keep)",
    re.I,
)

_FOLDER = Path(__file__).parent
judge = Judge(_FOLDER / "lasting.txt", _FOLDER / "passing.txt", spelling=spelled_out)
_forgetting = Judge(_FOLDER / "forgetting.txt", _FOLDER / "not_forgetting.txt", spelling=spelled_out)


def may_ask_to_forget(text: str) -> bool:
    return len(text.split()) <= LONGEST_WORDS and bool(_MAY_ASK_TO_FORGET.search(text)) and own_voice(text) == text


def asks_to_forget(text: str) -> bool:
    """Raises ModelError."""
    return _forgetting.scores([spelled_out(text)])[0] > FORGETTING


def told_in_other_words(clauses: Sequence[str], today: date) -> Iterator[Proposal]:
    """Those that are personal and lasting are kept in the user's own words. Raises ModelError."""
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
        and not re.search(r"\b(?:it|them|one|his|her|their|speaking of|thinking about|preferr?e\w+)\b", words)
        and not _LEANS_ON_CONTEXT.match(words)
        and language_of(words) == ENGLISH
    )
