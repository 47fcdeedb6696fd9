"""Finding passages: by keyword and by meaning, fused, then reranked."""

import logging
from dataclasses import dataclass, replace
from typing import Literal, get_args

from common.database import release_connection
from inference.errors import ModelError
from rag.access import Scope, Shelves
from rag.keyword_search import KeywordScores, keyword_scores
from rag.models import Passage, VectorSpace
from rag.vector_search import EXACT_UP_TO, nearest
from search.encoders import embedder, reranker
from search.fusion import fuse
from search.language import reranker_knows

logger = logging.getLogger(__name__)

Method = Literal["keyword", "vector", "hybrid", "reranked"]
METHODS: tuple[Method, ...] = get_args(Method)

CANDIDATES = 100
RERANKED, RERANKED_FIRST = 10, 3
RERANKER_WEIGHT = 0.3
CLEARLY_RELEVANT, HIGHEST_LOGIT = 3.0, 11.0
LONGEST_QUERY = 2000


@dataclass(frozen=True)
class Hit:
    passage: Passage  # with its document
    score: float  # orders the hits of one search, and means nothing beyond it
    keyword: float = 0.0  # BM25
    vector: float | None = None  # cosine
    rerank: float | None = None  # a logit; None if the reranker did not see the passage


def search(
    query: str, scope: Scope, limit: int = 10, *, method: Method = "reranked", for_one: bool = False
) -> list[Hit]:
    """The best passages first. Without a working embedder or reranker, it does with what is left.

    With `for_one`, only the first place matters, and reranking stops once that is decided.
    """
    query = query.strip()[:LONGEST_QUERY]
    if not query or not (shelves := scope.shelves()):
        return []
    keywords = keyword_scores(query, shelves)
    if not keywords.count:
        return []
    by_keyword = {} if method == "vector" else keywords.best(CANDIDATES)
    by_vector = {} if method == "keyword" else _by_vector(query, shelves, keywords, list(by_keyword))
    if method != "vector" or not by_vector:
        by_keyword = (by_keyword or keywords.best(CANDIDATES)) | keywords.of(list(by_vector))
    scores = fuse(by_keyword, by_vector, weights=[1, 1 if reranker_knows(query) else 0.3])
    best = list(scores)[: max(limit, RERANKED)]
    passages = shelves.passages().select_related("document").in_bulk(best)
    hits = [Hit(passages[pk], scores[pk], by_keyword.get(pk, 0), by_vector.get(pk)) for pk in best if pk in passages]
    return (reranked(query, hits, for_one=for_one) if method == "reranked" else hits)[:limit]


def _by_vector(query: str, shelves: Shelves, keywords: KeywordScores, also: list[int]) -> dict[int, float]:
    release_connection()
    try:
        model = embedder()
        name, vector = model.name, model.embed([query], "query")[0]
    except ModelError as error:
        logger.warning("Searching by keyword alone: %s", error)
        return {}
    if not (space := VectorSpace.objects.filter(embedder=name, dimensions=len(vector)).first()):
        return {}
    return nearest(vector, space, shelves, CANDIDATES, exact=keywords.count <= EXACT_UP_TO, also=also)


def reranked(query: str, hits: list[Hit], *, for_one: bool = False) -> list[Hit]:
    # A short question may not betray its language, but the passages that match it do.
    if not hits or not reranker_knows(query) or not any(reranker_knows(hit.passage.text) for hit in hits[:3]):
        return hits
    release_connection()
    texts = [hit.passage.indexed_text for hit in hits[:RERANKED]]
    try:
        logits = reranker().score(query, texts[:RERANKED_FIRST] if for_one else texts)
        if len(logits) < len(texts) and not _is_decided(hits, logits):
            logits = [*logits, *reranker().score(query, texts[len(logits) :])]
    except ModelError as error:
        logger.warning("Searching without the reranker: %s", error)
        return hits
    worst = min(logits)
    top = [
        replace(hit, rerank=logit, score=hit.score + RERANKER_WEIGHT * (logit - worst))
        for hit, logit in zip(hits, logits, strict=False)
    ]
    return sorted(top, key=lambda hit: -hit.score) + hits[len(top) :]


def _is_decided(hits: list[Hit], logits: list[float]) -> bool:
    """Whether one of the first hits answers well, and no later one could overtake it."""
    unbeatable = hits[len(logits)].score + RERANKER_WEIGHT * HIGHEST_LOGIT
    return any(
        logit > CLEARLY_RELEVANT and hit.score + RERANKER_WEIGHT * logit >= unbeatable
        for hit, logit in zip(hits, logits, strict=False)
    )
