"""Finds the sentences that bear on a question, and decides whether they are evidence."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from common.database import release_connection
from inference.encoders import Reading
from inference.errors import ModelError
from rag.access import Scope
from rag.answering import intent
from rag.answering.coverage import Coverage
from rag.answering.results import Evidence, Purpose, Search
from rag.excerpts import Excerpt, is_heading, without_overlap
from rag.retrieval import Hit, Method, reranked, search
from search.encoders import reader, reranker
from search.language import reranker_knows

logger = logging.getLogger(__name__)

PASSAGES = 6
READ_CLOSELY = 3
MOST_SCORED = 24  # sentences
NEAREST = 3

# Logits of the reranker, then of the reader, then shares of the question's words. See docs/answers.md.
RELEVANT, POSSIBLY_RELEVANT, FAR_BEHIND = -2.0, -7.0, 5.0
SURE, NO_ANSWER = 3.0, -7.0
COVERED, WELL_COVERED = 0.34, 0.75


def find(
    question: str, scope: Scope, *, context: str = "", strict: bool, method: Method, searched_as: str = ""
) -> Evidence:
    """With `strict`, a passage on the right topic is not enough where the reader finds no answer in it.

    Whatever it is `searched_as`, passages are judged against the question itself.
    """
    query = f"{question} {context}".strip()
    purpose: Purpose = "explanation" if intent.wants_explanation(question) else "fact"
    for_reader = not context and intent.asks_for_a_fact(question)
    if searched_as and method == "reranked":
        found_so = search(searched_as, scope, method="hybrid")
        hits = reranked(query, [replace(hit, score=0) for hit in found_so])[:PASSAGES]
    else:
        hits = search(searched_as or query, scope, PASSAGES, method=method, for_one=for_reader and purpose == "fact")
    searches = [Search.of(searched_as or query, hits)]
    if not hits:
        return Evidence(searched=True, searches=searches)
    best = max((hit.rerank for hit in hits if hit.rerank is not None), default=None)
    coverage = Coverage(query, scope.shelves(), loosely=best is None)
    covered = max(coverage.of(hit.passage.indexed_text) for hit in hits[:READ_CLOSELY])
    if best is not None:
        hits = [hit for hit in hits if hit.rerank is None or hit.rerank > best - FAR_BEHIND]
    promising = best is not None and best > POSSIBLY_RELEVANT
    read = _read(question, hits[:READ_CLOSELY]) if promising and for_reader else None
    sure = read is not None and read[0].score > SURE and purpose == "fact"
    excerpts = _best_first(query, hits, coverage, purpose, by_model=promising and not sure)

    if best is None:
        in_a_sentence = max((coverage.of(one.text) for one in excerpts[:NEAREST]), default=0)
        has_pieces = not reranker_knows(hits[0].passage.text)  # English is indexed by whole words alone
        relevant = coverage.is_beyond_chance((covered + in_a_sentence) / 2, hits[0].keyword if has_pieces else 0)
    else:
        relevant = best > RELEVANT or (covered >= WELL_COVERED and best > POSSIBLY_RELEVANT)
    key_words = ""
    if read:
        reading, (excerpt, answering) = read[0], _holder(*read, excerpts)
        denied = strict and reading.score < NO_ANSWER
        relevant = (relevant and not denied) or (reading.score > SURE and covered > COVERED)
        if excerpt and reading.score > NO_ANSWER:
            excerpts, key_words = [excerpt, *(other for other in excerpts if other != excerpt)], answering
    near = excerpts[:NEAREST] if covered > 0 else []
    return Evidence(
        True,
        purpose,
        excerpts if relevant else (),
        nearest=near,
        key_words=key_words if relevant else "",
        searches=searches,
        sure=sure,
    )


def _best_first(
    query: str, hits: Sequence[Hit], coverage: Coverage, purpose: Purpose, *, by_model: bool
) -> list[Excerpt]:
    groups = [
        [one for one in group if not is_heading(one)] or group for group in without_overlap(h.passage for h in hits)
    ]
    scores = {
        one: 8 * coverage.of(f"{one.table_header} {one.text}") - place
        for place, group in enumerate(groups)
        for one in group
    }
    ranked = sorted(scores, key=lambda one: -scores[one])
    if by_model and len(ranked) > 1:
        ranked[:MOST_SCORED] = _reranked(query, ranked[:MOST_SCORED], scores)
    if purpose == "explanation" and ranked:  # what follows a sentence usually explains it
        sentence = ranked[0].place[1]
        run = [one for one in ranked if one.passage_id == ranked[0].passage_id and 0 <= one.place[1] - sentence <= 3]
        ranked = list(dict.fromkeys([*sorted(run, key=lambda one: one.place), *ranked]))
    return ranked


def _reranked(query: str, excerpts: list[Excerpt], scores: dict[Excerpt, float]) -> list[Excerpt]:
    release_connection()
    try:
        logits = reranker().score(query, [f"{one.table_header}\n{one.text}".strip() for one in excerpts])
    except ModelError:
        return excerpts
    total = {one: logit + 0.4 * scores[one] for one, logit in zip(excerpts, logits, strict=True)}
    return sorted(excerpts, key=lambda one: -total[one])


def _read(question: str, hits: Sequence[Hit]) -> tuple[Reading, Hit] | None:
    """The likeliest answer, and where it is. It stops at the first sure one."""
    best: tuple[Reading, Hit] | None = None
    release_connection()
    for place, hit in enumerate(sorted(hits, key=lambda hit: -(hit.rerank or 0))):
        try:
            (reading,) = reader().read(question, [hit.passage.text])
        except ModelError as error:
            logger.info("Answering without the reader: %s", error)
            return None
        if best is None or reading.score > best[0].score + 2 * place:
            best = reading, hit
        if best[0].score > SURE:
            break
    return best


def _holder(reading: Reading, hit: Hit, excerpts: Sequence[Excerpt]) -> tuple[Excerpt | None, str]:
    """The sentence that holds an answer, and the answer's words within it."""
    own = (one for one in excerpts if one.passage_id == hit.passage.pk)
    holder = next((one for one in own if one.start <= reading.start + 1 < one.start + len(one.text)), None)
    end = min(reading.end, holder.start + len(holder.text)) if holder else reading.end
    return holder, hit.passage.text[reading.start : end].strip()
