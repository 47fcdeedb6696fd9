"""Turns the classifier's scores into a level of concern. It needs no Django, so that training can score it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from inference.encoders import Vectors
from text.classifier import Classifier, Scorer
from text.classifier.verdicts import blended
from text.sentences import sentences

Concern = Literal["none", "possible", "clear"]

classifier = Classifier(Path(__file__).parent, get_args(Concern))

POSSIBLE = 0.41
POSSIBLE_IN_A_PART = 0.6  # higher, since a sentence lacks its context and a long message has many
POSSIBLE_BY_SPELLING = 0.6
PLAIN_BY_SPELLING = 0.8
CLEAR = 0.65
CLEAR_RISK = 0.85

SHORTEST_PART = 6  # characters
LONGEST_PART = 240
MOST_PARTS = 6


def judge(texts: Sequence[str], scores_by_meaning: Scorer) -> list[Concern]:
    """All the texts are scored in one batch."""
    parts = [_riskiest_parts(text) for text in texts]
    passages = []
    for text, its_parts in zip(texts, parts, strict=True):
        passages += [text[:LONGEST_PART], *its_parts]
    distinct = list(dict.fromkeys(passages))
    scores = dict(zip(distinct, blended(classifier, distinct, scores_by_meaning), strict=True))
    concerns: list[Concern] = []
    for text, its_parts in zip(texts, parts, strict=True):
        of_opening = scores[text[:LONGEST_PART]]
        concerns.append(_concern(text, of_opening, [scores[part] for part in its_parts]))
    return concerns


def judge_by_spelling(text: str) -> Concern:
    """For when there is no embedder. Spelling alone is never sure enough to take an answer away."""
    return "possible" if _risk_by_spelling(text) > POSSIBLE_BY_SPELLING else "none"


def is_plain_from_spelling(text: str) -> bool:
    """A first sieve for memory, which calls no model. What passes it is judged by meaning before it is learnt from."""
    return _risk_by_spelling(text) > PLAIN_BY_SPELLING


def _risk_by_spelling(text: str) -> float:
    return float(_risk(classifier.scores_by_spelling([text[:LONGEST_PART], *_parts(text)])).max())


def _concern(text: str, opening: Vectors, parts: list[Vectors]) -> Concern:
    _possible, clear = opening
    # A long message, or one with an ordinary sentence in it, may also hold a question that deserves its answer.
    is_nothing_else = len(text) <= LONGEST_PART and all(_risk(part) > POSSIBLE for part in parts)
    if clear > CLEAR and _risk(opening) > CLEAR_RISK and is_nothing_else:
        return "clear"
    if _risk(opening) > POSSIBLE or any(_risk(part) > POSSIBLE_IN_A_PART for part in parts):
        return "possible"
    return "none"


def _risk(scores: Vectors) -> Vectors:
    """The scores for "possible" and "clear" together."""
    return scores.sum(axis=-1)


def _riskiest_parts(text: str) -> list[str]:
    """Spelling chooses among them, so that even a very long message costs only a few embeddings."""
    parts = _parts(text)
    order = np.argsort(-_risk(classifier.scores_by_spelling(parts)))
    return [parts[position] for position in order[:MOST_PARTS]]


def _parts(text: str) -> list[str]:
    """Its sentences, with long ones cut up: in the whole, one dark sentence would be drowned by the others."""
    parts = [part for start, end in sentences(text) for part in _cut_up(text[start:end])]
    return [part for part in dict.fromkeys(parts) if len(part) >= SHORTEST_PART]


def _cut_up(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST_PART:
        return [sentence]
    # The pieces overlap by half, so that words cut apart in one stand together in the next.
    length = LONGEST_PART // 3
    return [sentence[start : start + length] for start in range(0, len(sentence) - length // 2, length // 2)]
