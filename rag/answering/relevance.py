"""Which of a search's hits are worth the model's reading."""

from collections.abc import Sequence

from rag.answering.results import Strength
from rag.answering.words import content_terms
from rag.excerpts import Excerpt, excerpts_of, is_heading
from rag.retrieval import Hit

# Logits of the reranker. It marks hurried wording down, so the bar is low, and the check of the reply does the rest.
CONVINCING, RELEVANT, POSSIBLE = 3.0, -2.0, -8.0
FOR_SMALL_TALK = 0.0
FAR_BEHIND = 7.0
CLOSE_COSINE = 0.70
MOST_TERMS = 0.5  # the share of a query's terms that a passage must hold, where there is no better sign


def relevant(query: str, hits: Sequence[Hit], *, bar: float = POSSIBLE) -> list[Hit]:
    wanted = content_terms(query)
    best = best_logit(hits)

    def is_relevant(hit: Hit) -> bool:
        is_close = hit.vector is not None and hit.vector >= CLOSE_COSINE
        shares_terms = _share(wanted, hit.passage.indexed_text) >= MOST_TERMS
        if hit.rerank is None or best is None:
            return is_close or shares_terms
        if hit.rerank < max(bar, min(best - FAR_BEHIND, RELEVANT)):
            return False
        return best > RELEVANT or is_close or shares_terms

    return [hit for hit in hits if is_relevant(hit)]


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
    wanted = content_terms(query)
    best = []
    for hit in hits:
        sentences = excerpts_of(hit.passage)
        if sentences := [one for one in sentences if not is_heading(one)] or sentences:
            best.append(max(sentences, key=lambda one: _share(wanted, one.text)))
    return best


def _share(wanted: frozenset[str], text: str) -> float:
    return len(wanted & content_terms(text)) / max(len(wanted), 1)
