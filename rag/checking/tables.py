"""Catches a figure taken from the wrong row of a table, which an entailment model often lets pass."""

from collections.abc import Sequence
from decimal import Decimal

from rag.excerpts import CELL_BREAK, Excerpt
from search.terms import terms
from text.numbers import numbers


def named_rows(claim: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The rows whose first cell the claim names."""
    said = set(terms(claim))
    return [row for row in excerpts if row.table_header and _label(row) and _label(row) <= said]


def from_another_row(figures: set[Decimal], named: Sequence[Excerpt], excerpts: Sequence[Excerpt]) -> bool:
    """Whether one of the figures is in none of the named rows, and is elsewhere in their table."""
    tables = {(row.document_id, row.table_header) for row in named}
    own = numbers("\n".join(f"{row.table_header}\n{row.text}" for row in named))
    others = numbers("\n".join(row.text for row in excerpts if (row.document_id, row.table_header) in tables))
    return bool(figures & others - own)


def _label(row: Excerpt) -> set[str]:
    return set(terms(row.text.partition(CELL_BREAK)[0]))
