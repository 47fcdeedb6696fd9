"""Finds the sentences that bear on a question, and decides whether they are evidence."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from common.database import release_connection
from inference.errors import ModelError
from rag.access import Scope
from rag.answering import intent
from rag.answering.coverage import Coverage
from rag.answering.excerpts import is_heading, without_overlap
from rag.answering.results import Evidence, Excerpt, Purpose
from rag.retrieval import Hit, Method, search
from search.encoders import reranker
from search.language import reranker_knows

PASSAGES = 6


def find(question: str, scope: Scope, *, context: str = "", strict: bool, method: Method) -> Evidence:
    query = f"{question} {context}".strip()
    hits = search(query, scope, PASSAGES, method=method)
    if not hits:
        return Evidence(searched=True)
    coverage = Coverage(query, scope.shelves())
    excerpts = sorted(
        (e for g in without_overlap(h.passage for h in hits[:3]) for e in g), key=lambda e: -coverage.of(e.text)
    )
    best = hits[0]
    good = best.rerank > -2 if best.rerank is not None else coverage.of(best.passage.indexed_text) > 0.35
    return Evidence(True, "fact", excerpts if good else (), nearest=excerpts[:3])
