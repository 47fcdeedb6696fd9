"""Ranks a user's memories for a message: by meaning and words, then by recency and weight."""

import math
from dataclasses import dataclass

from django.utils import timezone

from memory.models import Memory, MemoryQuerySet
from memory.recall.querying import Query
from search.terms import content_terms

BY_MEANING, BY_WORDS = 30, 6  # candidates from each source
MOST_WORDED = 100
UNRELATED = -11.0  # the reranker's logit for texts that have nothing in common
FAR, CLOSE = 0.55, 0.70  # the closeness of unrelated texts, and of related ones
FADES_IN_DAYS = 60


@dataclass(frozen=True)
class Ranked:
    memory: Memory
    score: float
    closeness: float
    relevant: bool


def rank(query: Query, memories: MemoryQuerySet, limit: int) -> list[Ranked]:
    """Best first. Without the encoders it goes by words alone."""
    wanted = set(content_terms(query.text))
    candidates = nearest(query, memories, max(limit, BY_MEANING))
    logits = query.rerank([memory.text for memory, _closeness in candidates])
    ranked = []
    for place, (memory, closeness) in enumerate(candidates):
        logit = logits[place] if logits else UNRELATED
        shared = len(wanted.intersection(memory.terms)) / max(len(wanted), 1)
        score = 4 * closeness + 0.5 * logit + (0.3 if logits else 4) * shared + _standing(memory)
        relevant = logit > -9 or closeness > CLOSE or shared > 0.3
        ranked.append(Ranked(memory, score, closeness, relevant))
    return sorted(ranked, key=lambda one: -one.score)[:limit]


def nearest(query: Query, memories: MemoryQuerySet, count: int) -> list[tuple[Memory, float]]:
    """So many by meaning, closest first, and then a few more by their words. Each comes with its closeness."""
    if not memories.exists():
        return []
    rows = memories.defer("vector").annotate(closeness=query.closeness()).order_by(query.closest_first(), "-pk")
    found = list(rows[:count]) if query.has_vector else []
    if len(found) == count or not query.has_vector:
        wanted = set(content_terms(query.text))
        worded = rows.filter(terms__overlap=list(wanted))[:MOST_WORDED]
        by_words = sorted(worded, key=lambda one: -len(wanted.intersection(one.terms)))
        found += by_words[: BY_WORDS if query.has_vector else count]
    return [(memory, memory.closeness or FAR) for memory in dict.fromkeys(found)]  # type: ignore[attr-defined]


def _standing(memory: Memory) -> float:
    """Importance plays no part: important memories are given to every reply anyway, and would crowd out the rest."""
    recency = math.exp(-max((timezone.now() - memory.last_said_at).days, 0) / FADES_IN_DAYS)
    return 0.3 * memory.emotional_weight + 0.3 * recency + 0.1 * math.log1p(memory.repeats)
