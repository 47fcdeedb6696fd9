"""Finding passages: by keyword and by meaning, fused, then reranked."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import mean
from typing import Literal, NamedTuple, get_args

from common.crowds import Crowd
from common.database import release_connection
from inference.encoders import Vectors
from inference.errors import ModelError
from rag.access import CheckedScope, Scope
from rag.models import Passage, VectorSpace
from rag.retrieval.keyword_search import KeywordIndex, KeywordScores
from rag.retrieval.vector_search import EXACT_UP_TO, nearest
from search.closeness import closeness
from search.encoders import embedder
from search.fusion import fuse
from search.reranking import relevance

logger = logging.getLogger(__name__)

Method = Literal["keyword", "vector", "hybrid", "reranked"]
METHODS: tuple[Method, ...] = get_args(Method)

CANDIDATES = 100
LEAST_KEYWORD_WEIGHT = 0.05  # beside a weight of 1 for meaning
RERANKED = 10
# The reranker serves one batch at a time, so with more users than this at once, each would wait for seconds.
CROWD = 8
RERANKED_IN_A_CROWD = 3
RERANKER_WEIGHT = 0.4
LONGEST_QUERY = 2000

_reranking = Crowd()


@dataclass(frozen=True)
class Hit:
    passage: Passage  # with its document
    score: float  # orders the hits of one search, and means nothing beyond it
    keyword: float = 0.0  # BM25
    vector: float | None = None  # the cosine, on the default embedder's scale; None until the passage is embedded
    rerank: float | None = None  # a logit, on one scale for all languages; None if no reranker saw the passage


class _QueryVector(NamedTuple):
    vector: Vectors
    space: VectorSpace


class _Scores(NamedTuple):
    keywords: KeywordScores  # of all passages
    best_by_keyword: dict[int, float]
    by_vector: dict[int, float]  # the closeness of the nearest


def search(query: str, scope: Scope, limit: int = 10, *, method: Method = "reranked") -> list[Hit]:
    """The best passages first. Without a working embedder or reranker, it does with what is left."""
    query = query.strip()[:LONGEST_QUERY]
    if not query:
        return []
    readable = scope.checked()
    if not readable:
        return []
    index = KeywordIndex(query, readable)
    if not index.count:
        return []
    vector = None if method == "keyword" else _embedded(query)
    keywords, best_by_keyword, by_vector = _score(index, vector, readable, with_keywords=method != "vector")
    by_keyword: dict[int, float] = {}
    if method != "vector" or not by_vector:
        by_keyword = best_by_keyword | keywords.of(list(by_vector))
    by_meaning = _stand_ins(by_keyword, by_vector) | by_vector
    keyword_weight = _keyword_weight(keywords) if by_vector else 1
    scores = fuse(by_keyword, by_meaning, weights=[keyword_weight, 1])
    best = list(scores)[: max(limit, RERANKED)]
    passages = readable.passages().select_related("document").in_bulk(best)
    hits = [Hit(passages[pk], scores[pk], by_keyword.get(pk, 0), by_vector.get(pk)) for pk in best if pk in passages]
    if method == "reranked":
        with _reranking.joined_by(scope.user.pk):
            hits = _reranked(query, hits, RERANKED_IN_A_CROWD if _reranking.size > CROWD else RERANKED)
    return hits[:limit]


def _embedded(query: str) -> _QueryVector | None:
    release_connection()
    try:
        model = embedder()
        name = model.name
        vector = model.embed([query], "query")[0]
    except ModelError as error:
        logger.warning("Searching by keyword alone: %s", error)
        return None
    space = VectorSpace.objects.filter(embedder=name, dimensions=len(vector)).first()
    return _QueryVector(vector, space) if space else None


def _score(index: KeywordIndex, query: _QueryVector | None, readable: CheckedScope, *, with_keywords: bool) -> _Scores:
    """With `with_keywords`, the best by keyword get a closeness too, however far off they are."""
    if query is None:
        keywords = index.scores()
        return _Scores(keywords, keywords.best(CANDIDATES), {})
    vector, space = query
    is_small = index.count <= EXACT_UP_TO
    if is_small:
        keywords, cosines = index.scores(), {}
    else:
        with ThreadPoolExecutor(1) as beside:  # Python scores the words while PostgreSQL walks its index
            scoring = beside.submit(index.scores)
            cosines = nearest(vector, space, readable, CANDIDATES, exact=False, also=[])
        keywords = scoring.result()
    best = keywords.best(CANDIDATES)
    also = list(best) if with_keywords else []
    cosines |= nearest(vector, space, readable, CANDIDATES if is_small else 0, exact=True, also=also)
    return _Scores(keywords, best, {pk: closeness(cosine, space.embedder) for pk, cosine in cosines.items()})


def _stand_ins(by_keyword: dict[int, float], by_vector: dict[int, float]) -> dict[int, float]:
    """A passage that is still to be embedded is taken to stand as high by meaning as it does by keyword."""
    in_order = sorted(by_keyword, key=lambda pk: -by_keyword[pk])
    cosines = sorted(by_vector.values(), reverse=True)
    return {pk: cosine for pk, cosine in zip(in_order, cosines, strict=False) if pk not in by_vector}


def _keyword_weight(keywords: KeywordScores) -> float:
    """Keywords count as far as some passage holds the query's words. Across languages, they match only by chance."""
    matched = float(keywords.scores.max()) / (keywords.full_match or 1)
    return min(max(matched, LEAST_KEYWORD_WEIGHT), 1)


def _reranked(query: str, hits: list[Hit], depth: int) -> list[Hit]:
    release_connection()
    logits = relevance(query, [hit.passage.indexed_text for hit in hits[:depth]])
    known = [logit for logit in logits if logit is not None]
    if not known:
        return hits

    def with_logit(hit: Hit, logit: float | None) -> Hit:
        lead = (mean(known) if logit is None else logit) - min(known)
        return replace(hit, rerank=logit, score=hit.score + RERANKER_WEIGHT * lead)

    top = list(map(with_logit, hits, logits))
    return sorted(top, key=lambda hit: -hit.score) + hits[len(top) :]
