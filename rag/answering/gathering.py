"""Searches for every message, and hands on the passages that bear on it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from django.db.models import QuerySet

from inference.chat import ChatMessage
from rag.access import Scope
from rag.answering import relevance
from rag.answering.correcting import Corrections
from rag.answering.disagreement import with_disagreement
from rag.answering.overview import overview, passages_titled
from rag.answering.reading import Reading
from rag.answering.results import Evidence, Search
from rag.answering.rewriting import with_context
from rag.excerpts import Excerpt, without_overlap
from rag.models import Passage
from rag.retrieval import Hit, Method, search

PASSAGES = 8
NEAREST = 3
SHORT_DOCUMENT = 6  # passages; one that is named or attached is given whole
MOST_SUMMARISED = 8  # documents that a bare "summarise this" may mean


def glance(text: str, scope: Scope, earlier: Sequence[ChatMessage]) -> list[Excerpt]:
    """A quick search, to show something while the model is rewriting the message."""
    query = with_context(text, earlier)
    hits = search(query, scope, NEAREST, method="hybrid")
    return relevance.best_sentences(query, relevance.relevant(query, hits))


def gather(
    reading: Reading, scope: Scope, *, method: Method = "reranked", corrections: Corrections | None = None
) -> Evidence:
    if not reading.has_library:
        return Evidence()
    if reading.document_ids:
        scope = replace(scope, only_documents=reading.document_ids)
    searched = [(query, search(query, scope, PASSAGES, method=method)) for query in reading.queries]
    searches = [Search.of(query, hits) for query, hits in searched]
    searched.sort(key=lambda pair: -(relevance.best_logit(pair[1]) or 0))
    query, hits = searched[0]

    is_for_documents = reading.purpose not in ("chat", "listing")
    choose = relevance.relevant if is_for_documents else relevance.relevant_to_small_talk
    found = _in_turn(choose(one, its_hits) for one, its_hits in searched)
    if corrections and hits and is_for_documents:
        more, more_searches = corrections.search_again(reading.query, scope, method, has_found=bool(found))
        found = _in_turn([*more, found])
        searches += more_searches

    evidence = Evidence(
        _sentences(hit.passage for hit in found),
        nearest=relevance.best_sentences(query, (found or [hit for hit in hits if hit.keyword])[:NEAREST]),
        searches=searches,
        strength=relevance.strength(found),
    )
    if not is_for_documents:
        return evidence
    if whole := _meant_whole(reading, scope, hits, found):
        return replace(
            evidence, passages=whole, nearest=[one[0] for one in whole[:NEAREST]], strength="convincing", broad=True
        )
    return with_disagreement(evidence) if found else evidence


def _meant_whole(reading: Reading, scope: Scope, hits: list[Hit], found: list[Hit]) -> list[list[Excerpt]]:
    """The pages or documents that the message is about, where the best passages alone would not do."""
    in_focus = Passage.objects.filter(document__in=scope.shelves().attachment_ids)
    if reading.pages and (pages := _pages(reading.pages, in_focus if in_focus.exists() else scope.passages(), hits)):
        return _sentences(pages)
    if reading.purpose == "summary":
        summarised = _to_summarise(reading, scope, in_focus, hits, found)
        return [] if summarised is None else overview(summarised)

    focused = list(in_focus.select_related("document").order_by("document", "position")[: SHORT_DOCUMENT + 1])
    if not focused:
        return []
    if len(focused) <= SHORT_DOCUMENT:
        best_first = [hit.passage for hit in hits if hit.passage in focused]
        return _sentences([*best_first, *focused, *(hit.passage for hit in found)])
    return [] if found else _sentences(hit.passage for hit in hits) or overview(in_focus)


def _pages(numbers: Sequence[int], among: QuerySet[Passage], hits: list[Hit]) -> list[Passage]:
    """Those of one document: the one that the rest of the message fits best, or else the latest."""
    on_pages = among.filter(page__in=numbers)
    latest = on_pages.order_by("-document").values_list("document", flat=True)[:1]
    for document_id in [*(hit.passage.document_id for hit in hits), *latest]:
        if passages := list(on_pages.filter(document=document_id).select_related("document").order_by("position")):
            return passages
    return []


def _to_summarise(
    reading: Reading, scope: Scope, in_focus: QuerySet[Passage], hits: list[Hit], found: list[Hit]
) -> QuerySet[Passage] | None:
    """None where a topic is meant, and not a document."""
    if reading.document_ids:
        return in_focus
    if (titled := passages_titled(reading.query, scope, hits)) is not None:
        return titled
    if in_focus.exists():
        return in_focus
    if found or scope.documents().count() > MOST_SUMMARISED:
        return None
    return scope.passages()


def _in_turn(rankings: Iterable[list[Hit]]) -> list[Hit]:
    return [hit for hit in chain.from_iterable(zip_longest(*rankings)) if hit]


def _sentences(passages: Iterable[Passage]) -> list[list[Excerpt]]:
    return [sentences for sentences in without_overlap(dict.fromkeys(passages)) if sentences]
