"""Searches past messages by meaning, words and time. It sees only what may leave its conversation."""

import math
import re
from collections import Counter
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import FloatField, OuterRef, QuerySet, Subquery, Value
from django.utils import timezone

from memory.models import Utterance
from memory.periods import period_in
from memory.querying import Query
from search.bm25 import K1, rarity
from search.terms import content_terms

POOL = 200  # candidates from each of meaning, words and time
RERANKED = 48
TOLD_WITHIN = timedelta(days=7)  # what happened on a day is often told some days later
_OF_ONESELF = re.compile(r"\b(?:I|my|we|our)\b", re.IGNORECASE)


def search_history(user: Any, query: Query, limit: int, *, outside: int | None = None) -> list[Utterance]:
    """Best first, each with a `score` and the reranker's `logit`. `outside` is a conversation to leave out."""
    said = Utterance.objects.filter(user=user).exclude(open_text="")
    said = said.exclude(conversation_id=outside) if outside else said
    if not said.exists():
        return []
    wanted = list(dict.fromkeys(content_terms(query.text)))
    period = period_in(query.text, timezone.localdate(timezone=user.zone))
    bounds = period.bounds(user.zone) if period else None
    pool = _pool(said, query, wanted, bounds)
    if not pool:
        return []

    place_of = {one.pk: place for place, one in enumerate(pool)}
    before = np.array([place_of.get(one.previous, -1) for one in pool])
    after = np.full(len(pool), -1)
    after[before[before >= 0]] = np.flatnonzero(before >= 0)
    known = [one.closeness for one in pool if one.closeness is not None]
    meaning = _standard([min(known, default=0) if one.closeness is None else one.closeness for one in pool])
    words = _standard(_bm25(wanted, pool, said.count()))

    # An answer takes its meaning from the question before it, and a topic tends to fill its conversation.
    both = meaning + words
    best_in: dict[int, float] = {}
    for one, value in zip(pool, both, strict=False):
        best_in[one.conversation_id] = max(value, best_in.get(one.conversation_id, value))
    setting = 0.2 * meaning[after] + np.array(
        [0.2 * best_in[one.conversation_id] + _prior(one, bounds) for one in pool]
    )
    first = setting + (0.7 * meaning + 0.3 * words)[:-1] + 0.15 * both[before]
    top = np.argsort(-first, kind="stable")[: max(limit, RERANKED)]

    earlier = dict(Utterance.objects.filter(pk__in=[pool[i].previous for i in top]).values_list("pk", "open_text"))
    logits = query.rerank(
        [f"{earlier.get(pool[i].previous, '')[-200:]} {pool[i].open_text[:600]}".strip() for i in top]
    )
    for order, place in enumerate(top):
        pool[place].logit = logits[order] if logits else None
        found_by = 0.5 * meaning[place] + 0.2 * words[place]
        pool[place].score = float(setting[place] + found_by + 0.4 * logits[order] if logits else first[place])
    return sorted((pool[place] for place in top), key=lambda one: -one.score)[:limit]


def _pool(said: QuerySet[Utterance], query: Query, wanted: list[str], bounds: Any) -> list[Any]:
    closeness = query.closeness()
    rows = said.annotate(closeness=closeness or Value(None, FloatField()))
    sources = [rows.filter(terms__overlap=wanted), *([rows] if closeness else [])]
    if bounds:
        sources.append(rows.filter(said_at__range=(bounds[0], bounds[1] + TOLD_WITHIN)))
    if len(wanted) > 1:
        sources.append(rows.filter(terms__contains=wanted[:4]))
    ids = {
        pk for source in sources for pk in source.order_by(query.closest_first()).values_list("pk", flat=True)[:POOL]
    }
    previous = Utterance.objects.filter(
        user=OuterRef("user"), conversation_id=OuterRef("conversation_id"), message_id__lt=OuterRef("message_id")
    ).order_by("-message_id")
    return list(rows.filter(pk__in=ids).defer("vector", "text").annotate(previous=Subquery(previous.values("pk")[:1])))


def _bm25(wanted: list[str], pool: list[Any], total: int) -> list[float]:
    counts = [Counter(one.terms) for one in pool]
    usual = sum(len(one.terms) for one in pool) / len(pool) or 1
    holders = {term: sum(term in count for count in counts) for term in wanted}
    worth = {term: rarity(held, total) for term, held in holders.items()}
    return [
        sum(worth[term] * count[term] / (count[term] + K1 * (0.6 + 0.4 * len(one.terms) / usual)) for term in wanted)
        for one, count in zip(pool, counts, strict=True)
    ]


def _standard(values: list[float]) -> Any:
    """Z-scores, and one more at the end for a neighbour that is no candidate."""
    array = np.array(values)
    return np.append((array - array.mean()) / (array.std() + 1e-9), -0.5)


def _prior(said: Utterance, bounds: Any) -> float:
    """A long statement about oneself tells more than a short question."""
    text = said.open_text
    prior = 0.2 * math.log1p(min(len(said.terms), 80)) + 0.4 * bool(_OF_ONESELF.search(text)) - 0.4 * text.endswith("?")
    if bounds and bounds[0] <= said.said_at <= bounds[1] + TOLD_WITHIN:
        prior += 4 if said.said_at <= bounds[1] else 3
    return prior
