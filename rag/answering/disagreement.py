"""Notices when two documents answer differently. A small model left to itself would pick one and say nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag.answering.results import Evidence
from rag.answering.words import figures, meaningful_terms
from rag.checking import Checker
from rag.excerpts import Excerpt, excerpts_of
from rag.models import Passage
from rag.retrieval.hybrid import Hit

ALIKE = 0.5  # the share of their terms that two sentences have in common
ON_THE_SUBJECT = -5.0  # a logit of the reranker
OPENING = 300  # characters, within which a document usually gives its date
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def with_disagreement(evidence: Evidence, hits: Sequence[Hit]) -> Evidence:
    """Compares the best sentence with the best of each other document, and with any newer version of its own."""
    if not evidence.nearest or len({hit.passage.document_id for hit in hits}) < 2:
        return evidence
    first, *others = evidence.nearest
    years = _years({first.document_id} | {hit.passage.document_id for hit in hits})
    if revised := _revision_of(first, hits, years):
        if revised not in evidence.passages:
            evidence = replace(evidence, passages=[*evidence.passages, revised])
        return _with_note(evidence, first, revised[0], years)
    for other in others:
        if other.document_id != first.document_id and _disagree(first, other, years):
            return _with_note(evidence, first, other, years)
    return evidence


def _with_note(evidence: Evidence, one: Excerpt, other: Excerpt, years: dict[int, int]) -> Evidence:
    pair = (one.passage_id, other.passage_id)
    passages = sorted(evidence.passages, key=lambda sentences: sentences[0].passage_id not in pair)
    return replace(evidence, passages=passages, disagreement=_note(one, other, years))


def _revision_of(old: Excerpt, hits: Sequence[Hit], years: dict[int, int]) -> list[Excerpt]:
    """A newer version's passage, with other figures. Being reworded, it may match the question far less well."""
    old_figures = figures(_undated(old.text))
    if not old_figures or old.document_id not in years:
        return []
    for hit in hits:
        is_newer = years.get(hit.passage.document_id, 0) > years[old.document_id]
        if not is_newer or (hit.rerank or 0) < ON_THE_SUBJECT:
            continue
        sentences = excerpts_of(hit.passage)
        if sentences and _undated(sentences[0].title) == _undated(old.title):
            new_figures = figures(_undated(hit.passage.text))
            return sentences if new_figures and not old_figures <= new_figures else []
    return []


def _undated(text: str) -> str:
    return " ".join(_YEAR.sub("", text).split())


def _disagree(one: Excerpt, other: Excerpt, years: dict[int, int]) -> bool:
    are_versions = one.title == other.title
    one_figures = figures(one.text)
    other_figures = figures(other.text)
    if are_versions and one_figures and other_figures:
        return one_figures != other_figures
    terms = meaningful_terms(one.text)
    other_terms = meaningful_terms(other.text)
    are_alike = len(terms & other_terms) >= ALIKE * len(terms | other_terms)
    are_dated = one.document_id in years and other.document_id in years
    # The entailment model also calls sentences on different subjects contradictions, so it is asked only about these.
    if not (are_versions or are_alike or are_dated):
        return False
    return Checker([one]).check(other.text).verdict == "contradicted"


def _years(document_ids: set[int]) -> dict[int, int]:
    """The latest year in each document's name or opening, for those that have one."""
    openings = Passage.objects.filter(document__in=document_ids, position=0)
    years = {}
    for document_id, name, text in openings.values_list("document", "document__name", "text"):
        if found := _YEAR.findall(f"{name} {text[:OPENING]}"):
            years[document_id] = int(max(found))
    return years


def _note(one: Excerpt, other: Excerpt, years: dict[int, int]) -> str:
    note = "These documents give different answers. Give both, and name the document that each is from."
    year = years.get(one.document_id)
    other_year = years.get(other.document_id)
    if not year or not other_year:
        return note
    if year == other_year:
        return f"{note} Say which is newer."
    newer = one if year > other_year else other
    return f"{note} Say that the newer one is {' '.join(newer.name.split())}, from {max(year, other_year)}."
