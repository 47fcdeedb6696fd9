"""Ranks a user's memories for a message: by meaning, words and area of life, then by recency and weight."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import FloatField, Q, QuerySet, Value
from django.utils import timezone

from memory.domains import domains_of, terms_of
from memory.echoes import telling_terms
from memory.models import Memory
from memory.querying import Query
from memory.questions import slots_asked
from memory.sensitive import is_dietary
from search.terms import content_terms, terms

NEAREST, BY_WORDS, BY_DOMAIN = 14, 6, 10  # candidates from each source
UNRELATED = -11.0  # the reranker's logit for texts that have nothing in common
FAR, CLOSE = 0.55, 0.70  # the closeness of unrelated texts, and of related ones
FADES_IN_DAYS = 60


@dataclass(frozen=True)
class Ranked:
    memory: Memory
    score: float
    answers: bool  # it is the very thing asked about
    relevant: bool


def rank(query: Query, memories: QuerySet[Memory], limit: int) -> list[Ranked]:
    """Best first. Without the encoders it goes by words alone."""
    wanted = telling_terms(query.text) & set(content_terms(query.text))
    domains, slots = domains_of(terms(query.text)), slots_asked(query.text)
    candidates = _candidates(query, memories, wanted, domains, slots, limit)
    logits = query.rerank([memory.text for memory in candidates])
    ranked = []
    for place, memory in enumerate(candidates):
        logit, closeness = logits[place] if logits else UNRELATED, memory.closeness or FAR
        shared = len(wanted.intersection(memory.terms)) / max(len(wanted), 1)
        kinship = _cosine(domains, domains_of(memory.terms))
        asked = memory.slot in slots
        vital = "food" in domains and is_dietary(memory.text)
        score = 6 * closeness + 0.5 * logit + 2 * kinship + (0.3 if logits else 4) * shared + 3 * asked + 1.5 * vital
        relevant = asked or vital or logit > -9 or closeness > CLOSE or kinship > 0.5 or shared > 0.3
        ranked.append(Ranked(memory, score + _standing(memory), asked or logit > -2, relevant))
    return sorted(ranked, key=lambda one: -one.score)[:limit]


def _candidates(
    query: Query,
    memories: QuerySet[Memory],
    wanted: frozenset[str],
    domains: Mapping[str, int],
    slots: list[str],
    limit: int,
) -> list[Any]:
    closeness = query.closeness()
    rows = memories.defer("vector").annotate(closeness=closeness or Value(None, FloatField()))
    by_meaning = [query.closest_first(), "-importance", "-pk"]
    found = list(rows.order_by(*by_meaning)[: max(limit, NEAREST)]) if closeness else []
    if closeness and len(found) < NEAREST:
        return found  # that is all of them
    worded = rows.filter(Q(terms__overlap=list(wanted)) | Q(slot__in=slots)).order_by(*by_meaning)[:100]
    found += sorted(worded, key=lambda one: -len(wanted.intersection(one.terms)) - 9 * (one.slot in slots))[
        : BY_WORDS if closeness else max(limit, NEAREST)
    ]
    if main := sorted(domains, key=lambda domain: -domains[domain])[:2]:
        akin = rows.filter(terms__overlap=[term for domain in main for term in terms_of(domain)])
        found += akin.order_by(*by_meaning)[:BY_DOMAIN]
        if "food" in main:
            found += akin.filter(importance__gte=0.9).order_by("-pk")[:BY_WORDS]
    return list({memory.pk: memory for memory in found}.values())


def _standing(memory: Memory) -> float:
    recency = math.exp(-max((timezone.now() - memory.last_said_at).days, 0) / FADES_IN_DAYS)
    return 0.5 * memory.importance + 0.3 * memory.emotional_weight + 0.3 * recency + 0.1 * math.log1p(memory.repeats)


def _cosine(one: Mapping[str, int], other: Mapping[str, int]) -> float:
    product = sum(count * other.get(domain, 0) for domain, count in one.items())
    return product and product / math.hypot(*one.values()) / math.hypot(*other.values())
