"""Marks a typed answer. It forgives spelling and wording, but never takes one term of the subject for another."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from companion.tutor.models import Question
from inference.errors import ModelError
from rag.answering.words import NEGATION, content_terms, numbers
from search.closeness import closeness
from search.encoders import embedder
from search.terms import stem
from search.words import without_accents, words

CLOSE_SPELLING = 0.78
RELATED_MEANING, CLOSE_MEANING = 0.66, 0.74
_CHATTER = set(
    "i think it its is s the a an they are be that would must maybe probably perhaps answer called guess believe my um surely known as of".split()
)


def names_the_key(response: str, question: Question, others: Sequence[Question] = ()) -> bool:
    if numbers(question.key) and question.sort != Question.Sort.TERM:
        return numbers(response) == numbers(question.key)
    response = re.sub(r"(?i)\bnon[- ]", "non", response)
    clue = _stems(question.clue)
    given = _stems(response)
    if (NEGATION.search(response) and not NEGATION.search(question.key)) or not given:
        return False
    keys = [_stems(key) for key in (question.key, *question.aliases)]
    own = [word for word in given if word not in clue or any(word in key for key in keys)]  # it may repeat the sentence
    fit = max(_fit(own, key) for key in keys)
    rivals = [rival for other in others if (rival := _stems(other.key)) not in keys]
    if any(
        _fit(own, rival) > max(fit, CLOSE_SPELLING)
        or (set(rival) <= set(own) and not any(set(rival) <= set(key) for key in keys))
        for rival in rivals
    ):
        return False
    strays = set(own).difference(*keys)
    if fit < 1 and strays and any(strays.intersection(_stems(other.quote)) for other in others):
        return False  # a word that the book uses is no misspelling
    if fit >= CLOSE_SPELLING:
        return len(own) <= len(max(keys, key=len)) + 2 and not re.search(r"\bor\b", response.replace(question.key, ""))
    # The telling part of a longer name will do, where no other term shares it.
    if len(own) == len(keys[0]) - 1 > 1 and max(_fit(own, keys[0][:-1]), _fit(own, keys[0][1:])) >= CLOSE_SPELLING:
        return not any(set(own) <= set(rival) for rival in rivals)
    return (
        len(own) == 1
        and _fit(own, keys[0][:1]) > 0.9
        and not any(own[0] in rival for rival in rivals)
        and len(own[0]) > 4
    )


def explains_the_key(response: str, question: Question, others: Sequence[Question]) -> bool:
    """Right if it says enough of the definition, and fits it better than any other term's sentence."""
    key = content_terms(question.key)
    given = content_terms(response) - key
    if len(given) < 2 or bool(NEGATION.search(response)) > bool(NEGATION.search(question.quote)):
        return False
    texts = [question.definition, *(other.definition or other.clue for other in others if other.pk != question.pk)][:40]
    shares = [_shared(given, content_terms(text) - key) for text in texts]
    try:
        model = embedder()
        cosines = model.embed(texts, "passage") @ model.embed([response], "query")[0]
        meanings = [closeness(cosine, model.name) for cosine in cosines.tolist()]
    except ModelError:
        meanings = [0.0] * len(texts)
    scores = [share + 2 * meaning for share, meaning in zip(shares, meanings, strict=True)]
    return scores[0] >= max(scores) - 0.03 and (
        shares[0] >= 0.4 or (shares[0] >= 0.12 and meanings[0] >= RELATED_MEANING) or meanings[0] >= CLOSE_MEANING
    )


def _stems(text: str) -> list[str]:
    return [stem(without_accents(word).replace("ph", "f"), "english") for word in words(text) if word not in _CHATTER]


def _fit(given: list[str], key: list[str]) -> float:
    """How well the key's least well matched word is matched, or the two as wholes, however they are spaced."""
    if not (given and key):
        return 0
    by_word = min(max(_likeness(word, other) for other in given) for word in key)
    return max(by_word, 1.0 if stem("".join(given), "english") == stem("".join(key), "english") else 0)


def _likeness(word: str, other: str) -> float:
    if word == other or min(len(word), len(other)) < 4:
        return float(word == other)
    swapped = sorted(word) == sorted(other) and sum(a != b for a, b in zip(word, other, strict=True)) == 2
    shorter = min(len(word), len(other))  # a misspelt word is stemmed differently
    ratio = max(
        SequenceMatcher(None, word, other).ratio(),
        SequenceMatcher(None, word[:shorter], other[:shorter]).ratio() - 0.05 * abs(len(word) - len(other)),
    )
    opposed = any(
        {word[: len(a)], other[: len(b)]} == {a, b} or {word[: len(b)], other[: len(a)]} == {a, b}
        for a, b in _OPPOSITES
    )
    sounds = [one.replace("k", "c") for one in (word, other)]  # a slip seldom changes the first one
    opposed = opposed or sounds[0][0] != sounds[1][0] or word.startswith("non") != other.startswith("non")
    return 0 if opposed else max(ratio, 0.9 * swapped)


_OPPOSITES = [
    ("hyper", "hypo"),
    ("endo", "exo"),
    ("ender", "exer"),
    ("inter", "intra"),
    ("macro", "micro"),
    ("homo", "hetero"),
    ("eu", "pro"),
    ("ana", "cata"),
]


def _shared(given: frozenset[str], wanted: frozenset[str]) -> float:
    held = sum(any(_likeness(word, other) > 0.8 for other in given) for word in wanted)
    return held / max(min(len(wanted), 8), 1)
