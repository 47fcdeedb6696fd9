"""Notices when two documents answer differently. A small model left to itself would pick one and say nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag.answering.results import Evidence
from rag.answering.words import content_terms, numbers
from rag.checking import Checker
from rag.excerpts import Excerpt
from rag.models import Passage

ALIKE = 0.5  # the share of their terms that two sentences have in common
OPENING = 300  # characters, within which a document usually gives its date
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def with_disagreement(evidence: Evidence) -> Evidence:
    """Compares the best sentence with the best of each other document."""
    if len({excerpt.document_id for excerpt in evidence.nearest}) < 2:
        return evidence
    first, *others = evidence.nearest
    years = _years(evidence.nearest)
    for other in others:
        if other.document_id != first.document_id and _disagree(first, other, years):
            pair = (first.passage_id, other.passage_id)
            passages = sorted(evidence.passages, key=lambda sentences: sentences[0].passage_id not in pair)
            return replace(evidence, passages=passages, disagreement=_note(first, other, years))
    return evidence


def _disagree(one: Excerpt, other: Excerpt, years: dict[int, int]) -> bool:
    are_versions = one.title == other.title
    figures, other_figures = numbers(one.text), numbers(other.text)
    if are_versions and figures and other_figures:
        return figures != other_figures
    terms, other_terms = content_terms(one.text), content_terms(other.text)
    are_alike = len(terms & other_terms) >= ALIKE * len(terms | other_terms)
    are_dated = one.document_id in years and other.document_id in years
    # The entailment model also calls sentences on different subjects contradictions, so it is asked only about these.
    if not (are_versions or are_alike or are_dated):
        return False
    return Checker([one]).check(other.text).verdict == "contradicted"


def _years(excerpts: Sequence[Excerpt]) -> dict[int, int]:
    """The latest year in each document's name or opening, for those that have one."""
    openings = Passage.objects.filter(document__in=[excerpt.document_id for excerpt in excerpts], position=0)
    years = {}
    for document_id, name, text in openings.values_list("document", "document__name", "text"):
        if found := _YEAR.findall(f"{name} {text[:OPENING]}"):
            years[document_id] = int(max(found))
    return years


def _note(one: Excerpt, other: Excerpt, years: dict[int, int]) -> str:
    note = "These documents give different answers. Give both, and name the document that each is from."
    year, other_year = years.get(one.document_id), years.get(other.document_id)
    if not year or not other_year:
        return note
    if year == other_year:
        return f"{note} Say which is newer."
    newer = one if year > other_year else other
    return f"{note} Say that the newer one is {' '.join(newer.name.split())}, from {max(year, other_year)}."
