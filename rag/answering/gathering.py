"""Searches for every message, and hands on the passages that bear on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from common.ordering import in_turn
from inference.chat import ChatMessage
from rag.access import Scope
from rag.answering import relevance
from rag.answering.correcting import Corrections
from rag.answering.disagreement import with_disagreement
from rag.answering.reading import Reading
from rag.answering.results import Evidence, RecordedHit, Search
from rag.answering.rewriting import with_context
from rag.answering.whole_documents import meant_whole, sentences_of
from rag.excerpts import Excerpt
from rag.retrieval.hybrid import Hit, Method, search
from rag.summaries.finding import sentences_of_nearest_summary

PASSAGES = 8
NEAREST = 3


class _Result(NamedTuple):
    query: str
    hits: list[Hit]


def glance(text: str, scope: Scope, earlier: Sequence[ChatMessage]) -> list[Excerpt]:
    """A quick search, to show something while the model is rewriting the message."""
    query = with_context(text, earlier)
    hits = search(query, scope, NEAREST, method="hybrid")
    return relevance.best_sentences(query, relevance.relevant(query, hits))


def gather(
    reading: Reading,
    scope: Scope,
    *,
    method: Method = "reranked",
    corrections: Corrections | None = None,
    just_attached: Sequence[int] = (),
) -> Evidence:
    """`just_attached` are the files that came with this very message, which is about them whatever it says."""
    if not reading.has_library:
        return Evidence()
    if reading.document_ids:
        scope = replace(scope, only_documents=reading.document_ids)
    results = [_Result(query, search(query, scope, PASSAGES, method=method)) for query in reading.queries]
    searches = [Search.of(result.query, result.hits) for result in results]
    results.sort(key=_best_logit, reverse=True)
    best = results[0]

    is_for_documents = reading.purpose not in ("chat", "listing")
    choose = relevance.relevant if is_for_documents else relevance.relevant_to_small_talk
    found = in_turn(choose(result.query, result.hits) for result in results)
    if corrections and best.hits and is_for_documents:
        more, more_searches = corrections.search_again(reading.query, scope, method, has_found=bool(found))
        found = in_turn([*more, found])
        searches += more_searches

    evidence = _from_hits(reading, scope, best, found, searches)
    if is_for_documents or just_attached:
        if whole := meant_whole(reading, scope, best.hits, found, just_attached):
            return _from_whole_documents(whole, searches)
    if found and is_for_documents:
        return with_disagreement(evidence, best.hits)
    return evidence


def _best_logit(result: _Result) -> float:
    return relevance.best_logit(result.hits) or 0


def _from_hits(reading: Reading, scope: Scope, best: _Result, found: list[Hit], searches: list[Search]) -> Evidence:
    """`found` are the relevant hits of all the searches."""
    passages = sentences_of(hit.passage for hit in found)
    if reading.purpose == "question":
        passages = _with_summary(passages, best.query, scope, best.hits)
    nearest_hits = found or [hit for hit in best.hits if hit.keyword]
    nearest = relevance.best_sentences(best.query, nearest_hits[:NEAREST])
    return Evidence(passages, nearest, searches, strength=relevance.strength(found))


def _from_whole_documents(whole: Sequence[Sequence[Excerpt]], searches: list[Search]) -> Evidence:
    """The ledger lists what was read as one more search."""
    samples = _one_per_passage(whole)[:PASSAGES]
    hits = [
        RecordedHit(sample.document_id, sample.page, score=0, logit=None, passage_id=sample.passage_id)
        for sample in samples
    ]
    read = Search("", hits, correction="whole")
    return Evidence(whole, samples[:NEAREST], [*searches, read], broad=True, strength="convincing")


def _one_per_passage(groups: Sequence[Sequence[Excerpt]]) -> list[Excerpt]:
    """The first sentence of each group. Where several groups come from one passage, the last stands for it."""
    by_passage: dict[int, Excerpt] = {}
    for sentences in groups:
        first = sentences[0]
        by_passage[first.passage_id] = first
    return list(by_passage.values())


def _with_summary(passages: list[list[Excerpt]], query: str, scope: Scope, hits: list[Hit]) -> list[list[Excerpt]]:
    """A question that is closer to a summary than to any passage spans many, and gets a sentence from each."""
    closest = max((hit.vector or 0 for hit in hits), default=0)
    spanning = sentences_of_nearest_summary(query, scope, closer_than=max(closest, relevance.CLOSE))
    if not spanning:
        return passages
    best = passages[:1]
    added = [[excerpt] for excerpt in spanning if not any(excerpt in passage for passage in best)]
    rest = [[excerpt for excerpt in passage if excerpt not in spanning] for passage in passages[1:]]
    return [*best, *added, *filter(None, rest)]
