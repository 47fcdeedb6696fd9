"""Chooses sentences from all over a document, for a summary."""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeVar

from django.db.models import Q, QuerySet

from common.ordering import in_turn
from rag.access import Scope
from rag.answering.naming import chapter_named
from rag.answering.words import content_words, meaningful_terms
from rag.excerpts import Excerpt, is_heading, without_overlap
from rag.models import HEADING_JOINT, Passage
from rag.retrieval.hybrid import Hit
from search.words import words

MOST_PASSAGES = 100
MOST_DOCUMENTS = 500
MOST_HEADINGS = 5000
MOST_WORDS = 8
HALF = 0.5

Item = TypeVar("Item")


def overview(passages: QuerySet[Passage]) -> list[list[Excerpt]]:
    """Single sentences, so ordered that however few are taken, they come from the start, the middle and the end."""
    ids = list(passages.order_by("document", "position").values_list("pk", flat=True))
    sample = passages.filter(pk__in=list(islice(_spread(ids), MOST_PASSAGES))).select_related("document")
    groups = without_overlap(sample.order_by("document", "position"))
    terms = {excerpt: meaningful_terms(excerpt.text) for group in groups for excerpt in group}
    counts = Counter(term for held in terms.values() for term in held)

    def telling(excerpt: Excerpt) -> float:
        """A whole sentence on the document's recurring subjects, best of all the first of its paragraph."""
        if is_heading(excerpt):
            return -1
        weight = sum(math.log(1 + counts[term]) for term in terms[excerpt]) / (len(terms[excerpt]) + 6)
        return weight * (1.3 if excerpt.gap == "\n" or excerpt.place[1] == 0 else 1)

    best_first = in_turn(sorted(group, key=telling, reverse=True) for group in _spread(groups))
    return [[excerpt] for excerpt in best_first]


def passages_titled(query: str, scope: Scope, hits: Sequence[Hit]) -> QuerySet[Passage] | None:
    """Those of the document, or else the section, whose name the query holds most of."""
    wanted = meaningful_terms(query)

    def share_named(name: str) -> float:
        terms = meaningful_terms(name.replace("_", " "))
        return len(terms & wanted) / max(len(terms), 1)

    longest = sorted(words(content_words(query)), key=len)[-MOST_WORDS:]
    alike = Q()
    for word in longest:
        alike |= Q(name__icontains=word[:5]) | Q(title__icontains=word[:5])
    documents = scope.documents().filter(alike, passage_count__gt=0)
    shares = {
        pk: max(share_named(PurePosixPath(name).stem), share_named(title))
        for pk, name, title in documents.values_list("pk", "name", "title")[:MOST_DOCUMENTS]
    }
    best = max(shares, key=lambda pk: shares[pk], default=None)
    if best and shares[best] == 1:
        return Passage.objects.filter(document=best)
    for hit in hits:
        path = hit.passage.heading.split(HEADING_JOINT)
        for depth, heading in enumerate(path, 1):
            if share_named(heading) == 1:
                section = HEADING_JOINT.join(path[:depth])
                within = Q(heading=section) | Q(heading__startswith=section + HEADING_JOINT)
                return Passage.objects.filter(within, document=hit.passage.document_id)
    return Passage.objects.filter(document=best) if best and shares[best] >= HALF else None


def passages_of_chapter(number: int, scope: Scope) -> QuerySet[Passage]:
    """Those of the documents that are named after the chapter, or else those under its heading."""
    digits = str(number)
    documents = scope.documents().filter(Q(name__contains=digits) | Q(title__contains=digits))
    named = [
        pk
        for pk, name, title in documents.values_list("pk", "name", "title")
        if number in (chapter_named(name), chapter_named(title))
    ]
    if named:
        return Passage.objects.filter(document__in=named)
    paths = scope.passages().filter(heading__contains=digits).values_list("heading", flat=True).distinct()
    headed = [path for path in paths[:MOST_HEADINGS] if chapter_named(path) == number]
    return scope.passages().filter(heading__in=headed)


def _spread(items: Sequence[Item]) -> Iterator[Item]:
    """The first, the last, the middle, the quarters, and so on."""
    yield from items[:1]
    yield from items[1:][-1:]
    gaps = deque([(0, len(items) - 1)])
    while gaps:
        low, high = gaps.popleft()
        if high - low > 1:
            middle = (low + high) // 2
            yield items[middle]
            gaps += [(low, middle), (middle, high)]
