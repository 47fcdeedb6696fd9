"""How much of a question a text holds, with rare words counting most. It needs no model, and so no language."""

import math
from statistics import mean

from rag.access import Shelves
from rag.answering.words import content_terms, content_words
from rag.keyword_search import passage_counts
from search.bm25 import rarity
from search.words import normalize, pieces, without_accents

PIECE = 5  # letters that two forms of a word, or a compound and its part, must share
WORTH_OF_PIECE = 0.6
ENOUGH_SHARE, ENOUGH_RARE_TERMS = 0.72, 5.8


class Coverage:
    """With `loosely`, a piece of a word counts too, for languages whose endings and compounds the stemmer misses."""

    def __init__(self, question: str, shelves: Shelves, *, loosely: bool = False) -> None:
        self._total, counts = passage_counts(content_words(question), shelves)
        self._weights = {term: _weight(counts.get(term, 0), self._total) for term in content_terms(question)}
        long = [term for term in self._weights if loosely and len(term) >= PIECE]
        self._pieces = {term: pieces(term[: max(PIECE, len(term) - 2)], PIECE) for term in long}

    def of(self, text: str) -> float:
        """From 0 to 1."""
        held, letters = content_terms(text), without_accents(normalize(text)) if self._pieces else ""
        worth = 0.0
        for term, weight in self._weights.items():
            if term in held:
                worth += weight
            elif any(piece in letters for piece in self._pieces.get(term, ())):
                worth += weight * WORTH_OF_PIECE
        return worth / (sum(self._weights.values()) or 1)

    def is_beyond_chance(self, share: float, bm25: float = 0) -> bool:
        """One word of three often matches by chance, and four of twelve seldom do.

        A passage's `bm25`, if given, has an equal say: it sees pieces of words, and how often each comes.
        """
        signs = [share * math.sqrt(min(max(len(self._weights), 3), 30)) / ENOUGH_SHARE]
        if bm25:
            signs.append(bm25 / rarity(1, self._total) / ENOUGH_RARE_TERMS)
        return mean(signs) >= 1


def _weight(count: int, total: int) -> float:
    return math.log(1 + (total + 10) / (count + 1))
