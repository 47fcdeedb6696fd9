"""The tree's part in search. It leads to the documents' own sentences, since only those can be cited."""

import logging
from collections import defaultdict

from django.db.models import Max, Min, Q, QuerySet
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from common.database import release_connection
from common.ordering import in_turn
from inference.errors import ModelError
from rag.access import Scope
from rag.excerpts import Excerpt
from rag.models import Passage, Point, Summary
from rag.summaries.writing import quoted_by
from search.closeness import closeness
from search.encoders import embedder

logger = logging.getLogger(__name__)

BATCH = 64
MOST_POINTS = 60
MOST_SPANNING = 6


def key_sentences(passages: QuerySet[Passage]) -> list[Excerpt]:
    """What the summaries of these passages rest on, from the top down. Empty unless every document has its tree."""
    spans = list(passages.order_by().values("document").annotate(first=Min("position"), last=Max("position")))
    roots = Summary.objects.filter(document__in=[span["document"] for span in spans], is_root=True)
    if not spans or roots.count() < len(spans):
        return []
    within = Q()
    for span in spans:
        within |= Q(document=span["document"], first__gte=span["first"], last__lte=span["last"])
    return _sentences(Summary.objects.filter(within), MOST_POINTS)


def sentences_of_nearest_summary(query: str, scope: Scope, *, closer_than: float) -> list[Excerpt]:
    """Only a summary of several others counts: for less, the passages themselves serve better."""
    in_scope = Q(document__in=scope.documents())
    if scope.only_documents is None:
        in_scope |= Q(collection__in=scope.collections())
    summaries = Summary.objects.filter(in_scope, level__gt=0)
    if not summaries.exists():
        return []
    release_connection()
    try:
        model = embedder()
        name, vector = model.name, model.embed([query], "query")[0]
    except ModelError as error:
        logger.warning("Searching without the summaries: %s", error)
        return []
    ranked = summaries.filter(embedder=name).annotate(distance=MaxInnerProduct("embedding", HalfVector(vector)))
    nearest = ranked.order_by("distance").first()
    if not nearest or closeness(-nearest.distance, name) <= closer_than:
        return []
    below = Q(document=nearest.document_id or 0, first__gte=nearest.first, last__lte=nearest.last)
    if nearest.collection_id:
        below = Q(document__collection=nearest.collection_id, is_root=True)
    return _sentences(Summary.objects.filter(below | Q(pk=nearest.pk)), MOST_SPANNING)


def embed_summaries() -> None:
    """A batch of those with no vector, or another embedder's. Raises ModelError."""
    model = embedder()
    name = model.name
    stale = list(Summary.objects.filter(level__gt=0).exclude(embedder=name).prefetch_related("points")[:BATCH])
    if not stale:
        return
    texts = ["\n".join([one.title, *(point.text for point in one.points.all())]) for one in stale]
    release_connection()
    for summary, vector in zip(stale, model.embed(texts, "passage", background=True), strict=True):
        Summary.objects.filter(pk=summary.pk).update(embedding=vector, embedder=name)


def _sentences(summaries: QuerySet[Summary], count: int) -> list[Excerpt]:
    """However few are taken, they come from all over: each summary gives one before any gives two."""
    ids: dict[int, list[int]] = defaultdict(list)
    points = Point.objects.filter(summary__in=summaries)
    from_the_top = points.order_by("-summary__is_root", "-summary__level", "summary__document__name", "pk")
    for summary_id, pk in from_the_top.values_list("summary", "pk"):
        ids[summary_id].append(pk)
    chosen = in_turn(ids.values())[:count]
    found = points.select_related("passage__document").defer("passage__embedding").in_bulk(chosen)
    return list(dict.fromkeys(excerpt for pk in chosen if pk in found for excerpt in quoted_by(found[pk])))
