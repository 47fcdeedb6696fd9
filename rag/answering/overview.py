"""Chooses sentences from all over a document, for a summary."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

from django.db.models import Q, QuerySet

from rag.access import Scope
from rag.answering.words import content_terms, content_words
from rag.excerpts import Excerpt, is_heading, without_overlap
from rag.models import Passage
from rag.retrieval import search
from search.words import words

MOST_PASSAGES = 100

Item = TypeVar("Item")


def overview(passages: QuerySet[Passage]) -> list[Excerpt]:
    """Ordered so that however few are taken from the front, they come from the start, the middle and the end."""
    ids = list(passages.order_by("document", "position").values_list("pk", flat=True))
    sample = passages.filter(pk__in=list(islice(_spread(ids), MOST_PASSAGES))).select_related("document")
    groups = without_overlap(sample.order_by("document", "position"))
    terms = {excerpt: content_terms(excerpt.text) for group in groups for excerpt in group}
    counts = Counter(term for held in terms.values() for term in held)

    def telling(excerpt: Excerpt) -> float:
        """A whole sentence on the document's recurring subjects, best of all the first of its paragraph."""
        if is_heading(excerpt):
            return -1
        weight = sum(math.log(1 + counts[term]) for term in terms[excerpt]) / (len(terms[excerpt]) + 6)
        return weight * (1.3 if excerpt.gap == "\n" or excerpt.place[1] == 0 else 1)

    return _in_turn(sorted(group, key=telling, reverse=True) for group in _spread(groups))


def passages_named(subject: str, scope: Scope) -> QuerySet[Passage] | None:
    """Those of the document, or else the section, that bears this name."""
    wanted = content_terms(subject)
    longest = max(words(content_words(subject)), key=len, default="")[:5]
    alike = scope.documents().filter(Q(name__icontains=longest) | Q(title__icontains=longest), passage_count__gt=0)
    for pk, name, title in sorted(alike.values_list("pk", "name", "title")[:500], key=lambda row: len(row[1])):
        if wanted <= content_terms(f"{name} {title}"):
            return Passage.objects.filter(document=pk)
    for hit in search(subject, scope, method="keyword"):
        path = hit.passage.heading.split(" › ")
        for depth, heading in enumerate(path, 1):
            if wanted <= content_terms(heading):
                section = " › ".join(path[:depth])
                within = Q(heading=section) | Q(heading__startswith=f"{section} › ")
                return Passage.objects.filter(within, document=hit.passage.document_id)
    return None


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


def _in_turn(groups: Iterable[list[Excerpt]]) -> list[Excerpt]:
    return [excerpt for turn in zip_longest(*groups) for excerpt in turn if excerpt]
