"""How much of a question a text holds, with rare words counting most. It needs no model, and so no language."""

import math

from rag.access import Shelves
from rag.answering.words import content_terms, content_words
from rag.keyword_search import passage_counts


class Coverage:
    def __init__(self, question: str, shelves: Shelves) -> None:
        total, counts = passage_counts(content_words(question), shelves)
        self._weights = {term: _rarity(counts.get(term, 0), total) for term in content_terms(question)}

    def of(self, text: str) -> float:
        """From 0 to 1."""
        held = content_terms(text)
        return sum(weight for term, weight in self._weights.items() if term in held) / (
            sum(self._weights.values()) or 1
        )


def _rarity(count: int, total: int) -> float:
    return math.log(1 + (total + 10) / (count + 1))
