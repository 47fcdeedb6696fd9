"""Which of a search's hits are worth the model's reading."""

from collections.abc import Sequence

from rag.answering.results import Strength
from rag.answering.words import meaningful_terms
from rag.excerpts import Excerpt, excerpts_of, is_heading
from rag.retrieval.hybrid import Hit

# Logits of the reranker.
CONVINCING = 3.0
FOR_SMALL_TALK = 0.0
RELEVANT = -2.0
POSSIBLE = -8.0
FAR_BEHIND = 7.0
# A typing slip can sink the reranker's score, and hardly moves the cosine.
VERY_CLOSE = 0.74
CLOSE = 0.66
NEARLY_CLOSEST = 0.04
SHORTEST_SHOWN = 30  # characters; less is often a caption
MOST_TERMS = 0.5  # the share of a query's terms that a passage holds


def relevant(query: str, hits: Sequence[Hit]) -> list[Hit]:
    """The bar is low: a passage too many costs seconds, and one too few costs the answer."""
    wanted = meaningful_terms(query)
    best = best_logit(hits)
    closest = max((hit.vector or 0 for hit in hits), default=0)

    def is_relevant(hit: Hit) -> bool:
        if (hit.vector or 0) >= max(CLOSE, closest - NEARLY_CLOSEST):
            return True
        shares_terms = _share(wanted, hit.passage.indexed_text) >= MOST_TERMS
        if hit.rerank is None or best is None:
            return shares_terms
        if hit.rerank > RELEVANT:
            return True
        is_possible = hit.rerank > max(POSSIBLE, best - FAR_BEHIND)
        return is_possible and (best > RELEVANT or shares_terms or (hit.vector or 0) >= CLOSE)

    return [hit for hit in hits if is_relevant(hit)]


def relevant_to_small_talk(query: str, hits: Sequence[Hit]) -> list[Hit]:
    def is_unmistakable(hit: Hit) -> bool:
        return (hit.rerank or 0) > FOR_SMALL_TALK or (hit.vector or 0) >= VERY_CLOSE

    return list(filter(is_unmistakable, relevant(query, hits)))


def strength(hits: Sequence[Hit]) -> Strength:
    best = best_logit(hits)
    if best is None:
        return "fair"
    if best > CONVINCING:
        return "convincing"
    return "fair" if best > RELEVANT else "weak"


def best_logit(hits: Sequence[Hit]) -> float | None:
    return max((hit.rerank for hit in hits if hit.rerank is not None), default=None)


def best_sentences(query: str, hits: Sequence[Hit]) -> list[Excerpt]:
    """One from each passage, to show it by."""
    wanted = meaningful_terms(query)
    best = []
    for hit in hits:
        sentences = excerpts_of(hit.passage)
        body = [one for one in sentences if not is_heading(one)]
        full = [one for one in body if len(one.text) >= SHORTEST_SHOWN]
        candidates = full or body or sentences
        if candidates:
            best.append(max(candidates, key=lambda one: _share(wanted, one.text)))
    return best


def _share(wanted: frozenset[str], text: str) -> float:
    return len(wanted & meaningful_terms(text)) / max(len(wanted), 1)
