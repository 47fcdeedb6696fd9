"""Searches past messages by meaning, words and time. It sees only what may leave its conversation."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from numpy.typing import NDArray

from common.users import User
from memory.models import Utterance, UtteranceQuerySet
from memory.recall.periods import period_in
from memory.recall.querying import Query
from search.bm25 import K1, rarity
from search.terms import content_terms, terms
from text.sentences import sentences

POOL = 200  # candidates from each of meaning, words and time
RERANKED = 80
EXCERPT = 320  # characters
TOLD_WITHIN = timedelta(days=7)  # what happened on a day is often told some days later

Bounds = tuple[datetime, datetime]


@dataclass(frozen=True)
class Hit:
    said: Utterance
    excerpt: str  # the part of it that bears on the query
    score: float
    logit: float | None  # the reranker's


@dataclass(frozen=True)
class _Candidate:
    said: Utterance
    closeness: float | None
    previous: int | None  # the row of the message before it


def search_history(
    user: User, query: Query, limit: int, *, among: Q | None = None, reranked: int = RERANKED
) -> list[Hit]:
    """Best first."""
    said = Utterance.objects.filter(among or Q(), user=user).exclude(open_text="")
    if not (total := said.count()):
        return []
    wanted = list(dict.fromkeys(content_terms(query.text)))
    bounds = bounds_in(query.text, user)
    if not (pool := _pool(said, query, wanted, bounds)):
        return []

    place_of = {one.said.pk: place for place, one in enumerate(pool)}
    before = np.array([place_of.get(one.previous or 0, -1) for one in pool])
    after = np.full(len(pool), -1)
    after[before[before >= 0]] = np.flatnonzero(before >= 0)
    known = [one.closeness for one in pool if one.closeness is not None]
    meaning = _standard([min(known, default=0) if one.closeness is None else one.closeness for one in pool])
    words = _standard(_bm25(wanted, [one.said for one in pool], total))

    # An answer takes its meaning from the question before it, and a topic tends to fill its conversation.
    both = meaning + words
    best_in: dict[int, float] = {}
    for one, value in zip(pool, both, strict=False):
        best_in[one.said.conversation_id] = max(value, best_in.get(one.said.conversation_id, value))
    priors = [0.2 * best_in[one.said.conversation_id] + _prior(one.said, bounds) for one in pool]
    setting = 0.2 * meaning[after] + np.array(priors)
    first = setting + (0.7 * meaning + 0.3 * words)[:-1] + 0.15 * both[before]
    top = np.argsort(-first, kind="stable")[: max(limit, reranked)]

    earlier = dict(Utterance.objects.filter(pk__in=[pool[i].previous for i in top]).values_list("pk", "open_text"))
    excerpts = [excerpt_of(pool[i].said.open_text, wanted) for i in top]
    leads = [earlier.get(pool[i].previous or 0, "")[-200:] for i in top]
    logits = query.rerank([f"{lead} {excerpt}".strip() for lead, excerpt in zip(leads, excerpts, strict=True)])
    hits = []
    for order, place in enumerate(top):
        logit = logits[order] if logits else None
        found_by = 0.5 * meaning[place] + 0.2 * words[place]
        score = first[place] if logit is None else setting[place] + found_by + 0.4 * logit
        hits.append(Hit(pool[place].said, excerpts[order], float(score), logit))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def bounds_in(text: str, user: User) -> Bounds | None:
    period = period_in(text, timezone.localdate(timezone=user.zone))
    return period.bounds(user.zone) if period else None


def excerpt_of(text: str, wanted: Sequence[str] = ()) -> str:
    """The run of sentences that holds most of the wanted terms."""
    if len(text) <= EXCERPT:
        return text
    spans = sentences(text)
    held = [set(wanted).intersection(terms(text[start:end])) for start, end in spans]
    best, best_span = (-1, -1), (0, EXCERPT)
    for first, (start, _end) in enumerate(spans):
        last = first
        while last + 1 < len(spans) and spans[last + 1][1] - start <= EXCERPT:
            last += 1
        worth = (len(set().union(*held[first : last + 1])), len(held[first]))
        if worth > best:
            best, best_span = worth, (start, min(spans[last][1], start + EXCERPT))
    return text[slice(*best_span)]


def _pool(said: UtteranceQuerySet, query: Query, wanted: list[str], bounds: Bounds | None) -> list[_Candidate]:
    rows: QuerySet[Utterance] = said.annotate(closeness=query.closeness())
    sources = [rows.filter(terms__overlap=wanted)]
    if query.has_vector:
        sources.append(rows)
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
    found = rows.filter(pk__in=ids).defer("vector", "text", "given_messages", "given_memories")
    linked = found.annotate(previous=Subquery(previous.values("pk")[:1]))
    return [_Candidate(one, one.closeness, one.previous) for one in linked]  # type: ignore[attr-defined]


def _bm25(wanted: list[str], pool: list[Utterance], total: int) -> list[float]:
    counts = [Counter(one.terms) for one in pool]
    usual = sum(len(one.terms) for one in pool) / len(pool) or 1
    holders = {term: sum(term in count for count in counts) for term in wanted}
    worth = {term: rarity(held, total) for term, held in holders.items()}
    return [
        sum(worth[term] * count[term] / (count[term] + K1 * (0.6 + 0.4 * len(one.terms) / usual)) for term in wanted)
        for one, count in zip(pool, counts, strict=True)
    ]


def _standard(values: list[float]) -> NDArray[np.float64]:
    """Z-scores, and one more at the end for a neighbour that is no candidate."""
    array = np.array(values)
    return np.append((array - array.mean()) / (array.std() + 1e-9), -0.5)


def _prior(said: Utterance, bounds: Bounds | None) -> float:
    """A long statement about oneself tells more than a short question."""
    prior = 0.2 * math.log1p(min(len(said.terms), 80)) + 0.4 * said.personal - 0.4 * said.open_text.endswith("?")
    if bounds and bounds[0] <= said.said_at <= bounds[1] + TOLD_WITHIN:
        prior += 4 if said.said_at <= bounds[1] else 3
    return prior
