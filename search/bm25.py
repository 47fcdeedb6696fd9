"""Okapi BM25 over packed keywords."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from search.keywords import ENTRY, QueryTerm, query_terms

K1 = 1.2
B = 0.75

Key = TypeVar("Key")
Numbers = NDArray[np.int64]
Postings = tuple[Numbers, NDArray[np.uint8]]  # the places of the texts that hold a term, and how often each does


class Keywords:
    """The packed keywords of many texts, as columns."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        entries = np.frombuffer(b"".join(packed), ENTRY)
        self.keys = np.ascontiguousarray(entries["key"])
        self.counts = entries["count"]
        self.places = np.repeat(np.arange(len(packed)), [len(one) // ENTRY.itemsize for one in packed])
        word_counts = np.where(entries["is_piece"], 0, self.counts)
        self.lengths = np.bincount(self.places, word_counts, len(packed))

    def postings(self, terms: Sequence[QueryTerm]) -> list[Postings]:
        wanted = np.array([key for term in terms for key in term.keys], np.int64)
        likely = np.zeros(1 << 16, bool)  # keys are hashes, so their low bits rule out nearly all of them at once
        likely[wanted & 0xFFFF] = True
        near = np.flatnonzero(likely[self.keys & 0xFFFF])
        keys = self.keys[near]
        found = [near[np.isin(keys, list(term.keys))] for term in terms]
        return [(self.places[entries], self.counts[entries]) for entries in found]


def rarity(holders: int, total: int) -> float:
    return math.log1p((max(total - holders, 0) + 0.5) / (holders + 0.5))


class Scores(NamedTuple):
    by_place: NDArray[np.float32]
    full_match: float  # the score of a text of the usual length that holds each whole word of the query once


def score(terms: Sequence[QueryTerm], postings: Iterable[Postings], lengths: NDArray[np.number], total: int) -> Scores:
    """A score for each place in `lengths`. Only `total` of the places hold a text, and the others have length 0.

    With a million texts, new arrays cost more than sums. So it takes one term at a time, and works in place.
    """
    scores = np.zeros(len(lengths), np.float32)
    full_match = 0.0
    usual = max(float(lengths.sum()) / max(total, 1), 1)
    damping = lengths.astype(np.float32, copy=False) * (K1 * B / usual)
    damping += K1 * (1 - B)
    for term, (places, counts) in zip(terms, postings, strict=True):
        term_rarity = rarity(len(places), total)
        if term.weight == 1:
            full_match += term_rarity
        gain = damping.take(places)
        gain += counts
        np.divide(counts, gain, out=gain)
        gain *= term.weight * term_rarity * (K1 + 1)
        np.add.at(scores, places, gain)
    return Scores(scores, full_match)


def bm25(query: str, packed: Mapping[Key, bytes]) -> dict[Key, float]:
    """The score of each text that shares a term with the query, given `pack_keywords` of all the texts."""
    if not packed:
        return {}
    terms = query_terms(query)
    keywords = Keywords(list(packed.values()))
    ids = list(packed)
    scores = score(terms, keywords.postings(terms), keywords.lengths, len(ids)).by_place
    return {ids[place]: float(scores[place]) for place in np.flatnonzero(scores)}
