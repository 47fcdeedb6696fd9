"""Holds a note to the words that it came from."""

import re
from difflib import get_close_matches

from search.terms import content_terms, terms
from text.clauses import clauses
from text.numbers import find_numbers, numbers

# Of a note's words. A copied example shares none, and "I no longer like tea" may share only its last.
LEAST_SHARED = 1 / 4
LONGEST_NOTE = 300  # characters
ALIKE = 0.75  # how nearly two spellings must match, since the model mends typing mistakes


def is_held_by(note: str, said: str) -> bool:
    """Whether every name and number of the note, and enough of its other words, come from what was said."""
    words = set(content_terms(note))
    if not words or len(note) > LONGEST_NOTE or note.endswith(("?", "？")):
        return False
    found = _found_in(said, words)
    in_digits = {number.value for number in find_numbers(note) if not number.spelled}
    names = words.intersection(terms(" ".join(_names(note))))
    return in_digits <= numbers(said) and names <= found and len(found) >= LEAST_SHARED * len(words)


def quote_for(note: str, message: str) -> str:
    """The shortest run of the message's clauses that holds all the words which the note took from it."""
    words = set(content_terms(note))
    spans = clauses(message)
    taken = [_found_in(message[start:end], words) for start, end in spans]
    wanted = set().union(*taken)
    if not wanted:
        return ""
    runs = []
    last_seen: dict[str, int] = {}  # where the latest clause with each word starts
    for (start, end), held in zip(spans, taken, strict=True):
        last_seen |= dict.fromkeys(held, start)
        if len(last_seen) == len(wanted):
            runs.append((min(last_seen.values()), end))
    start, end = min(runs, key=lambda run: run[1] - run[0])
    return message[start:end]


def _found_in(text: str, words: set[str]) -> set[str]:
    present = set(terms(text))

    def is_there(word: str) -> bool:
        is_spelled_out = any(len(one) >= 3 and word.startswith(one) for one in present)  # as "chem" for chemistry
        return word in present or is_spelled_out or bool(get_close_matches(word, present, 1, ALIKE))

    return set(filter(is_there, words))


def _names(note: str) -> list[str]:
    return [word for word in re.findall(r"\w+", note)[1:] if word[0].isupper() and len(word) > 1]
