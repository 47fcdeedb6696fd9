"""Exact BM25 over the passages that a user may read. Word statistics come from those passages alone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db import connection
from numpy.typing import NDArray
from psycopg import Cursor

from rag.access import CheckedScope
from rag.retrieval import segments
from search import bm25
from search.keywords import QueryTerm, query_terms

SAMPLED = 64  # one score in so many

# One statement, so that it sees each passage once even while a segment is being packed or thrown away.
_SQL = f"""
    SELECT 'segment', number, 0::bigint, runs, lengths FROM rag_segment
    UNION ALL
    SELECT 'posting', segment, key, entries, NULL FROM rag_posting WHERE key = ANY(%(keys)s::bigint[])
    UNION ALL
    SELECT 'passage', passage.id, 0, passage.keywords, NULL FROM ({segments.UNPACKED_SQL}) unpacked, LATERAL (
        SELECT id, keywords FROM rag_passage
        WHERE id >= number * {segments.SIZE} AND id < (number + 1) * {segments.SIZE}
        AND (collection_id = ANY(%(collections)s::bigint[]) OR document_id = ANY(%(documents)s::bigint[]))
        OFFSET 0
    ) passage
"""
# A segment knows a passage's collection and not its document, so single documents are scored from their own rows.
_DOCUMENTS_SQL = """
    SELECT 'passage', id, 0, keywords, NULL FROM rag_passage WHERE document_id = ANY(%(documents)s::bigint[])
"""


@dataclass(frozen=True)
class KeywordScores:
    count: int  # of the passages in the scope
    first_id: int
    scores: NDArray[np.float32]  # for each id from the first on
    full_match: float  # the score of a usual passage that holds each word of the query once

    def best(self, limit: int) -> dict[int, float]:
        # The best of a sample cannot beat the best of all, and so rule out nearly all of a large library at once.
        sample = self.scores[::SAMPLED]
        floor = np.partition(sample, -limit)[-limit] if len(sample) > limit else 0
        places = np.flatnonzero(self.scores >= floor if floor else self.scores > 0)
        return self.of((places[np.argsort(-self.scores[places], kind="stable")[:limit]] + self.first_id).tolist())

    def of(self, passage_ids: list[int]) -> dict[int, float]:
        known = [pk for pk in passage_ids if 0 <= pk - self.first_id < len(self.scores)]
        return {pk: float(self.scores[pk - self.first_id]) for pk in known}


class _Row(NamedTuple):
    """Of a segment, a posting or a passage that is in no segment."""

    number: int  # of the segment, or the passage's id
    key: int  # a posting's term
    data: bytes  # a segment's runs, a posting's entries or a passage's keywords
    lengths: bytes  # of a segment's passages


def _fetch(terms: list[QueryTerm], scope: CheckedScope) -> dict[str, list[_Row]]:
    keys = [key for term in terms for key in term.keys]
    connection.ensure_connection()
    # Django's own cursors speak text, in which bytes take twice the room and several times as long.
    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        arguments = {"keys": keys, "collections": scope.collection_ids, "documents": scope.document_ids}
        rows = defaultdict(list)
        sql = _SQL if scope.collection_ids else _DOCUMENTS_SQL
        for kind, number, key, data, lengths in cursor.execute(sql, arguments, binary=True).fetchall():
            rows[kind].append(_Row(number, key, data, lengths))
    return rows


class KeywordIndex:
    """What the library holds of a query's terms. A passage's place is its id less `first_id`."""

    def __init__(self, query: str, scope: CheckedScope) -> None:
        self._terms = query_terms(query)
        rows = _fetch(self._terms, scope)
        self._loose = bm25.Keywords([row.data for row in rows["passage"]])
        loose_ids = np.array([row.number for row in rows["passage"]], np.int64)
        numbers = [*(row.number for row in rows["segment"]), *(loose_ids // segments.SIZE).tolist()] or [0]
        self.first_id = min(numbers) * segments.SIZE
        self._loose_places = loose_ids - self.first_id

        shape = (max(numbers) - min(numbers) + 1, segments.SIZE)
        packed = np.array([row.number for row in rows["segment"]], np.int64) - min(numbers)
        runs = np.frombuffer(b"".join(row.data for row in rows["segment"]), segments.RUN)
        allowed = np.isin(runs["source"], [*scope.collection_ids, *(-pk for pk in scope.document_ids)])
        readable = np.zeros(shape, bool)
        lengths = np.zeros(shape, segments.LENGTH)
        readable[packed] = np.repeat(allowed, runs["length"]).reshape(-1, segments.SIZE)
        stored = np.frombuffer(b"".join(row.lengths for row in rows["segment"]), segments.LENGTH)
        lengths[packed] = stored.reshape(-1, segments.SIZE)
        self._readable = readable.ravel()
        self._all_readable = bool(np.all(allowed | (runs["source"] == 0)))
        lengths *= readable
        self.lengths = lengths.astype(np.float32).ravel()
        self.lengths[self._loose_places] = self._loose.lengths
        self._readable[self._loose_places] = True
        self.count = int(np.count_nonzero(self._readable))

        self._by_key = defaultdict(list)
        for number, key, entries, _ in rows["posting"]:
            self._by_key[key].append((number * segments.SIZE - self.first_id, entries))

    def scores(self) -> KeywordScores:
        """It needs no database, so any thread may call it."""
        scores, full_match = bm25.score(self._terms, self._postings(), self.lengths, self.count)
        return KeywordScores(self.count, self.first_id, scores, full_match)

    def _postings(self) -> Iterator[bm25.Postings]:
        for term, loose in zip(self._terms, self._loose.postings(self._terms), strict=True):
            places, counts = self._postings_of(term, loose)
            readable = slice(None) if self._all_readable else np.flatnonzero(self._readable[places])
            yield places[readable], counts[readable]

    def _postings_of(self, term: QueryTerm, loose: bm25.Postings) -> bm25.Postings:
        """Each loose passage joins as a segment of its own, since appending it afterwards would copy all the rest."""
        rows = [row for key in term.keys for row in self._by_key.get(key, ())]
        loose_numbers, loose_counts = loose
        loose_entries = np.zeros(len(loose_numbers), segments.POSTING)
        loose_entries["count"] = loose_counts

        packed = [data for _start, data in rows]
        entries = np.frombuffer(b"".join([*packed, loose_entries.tobytes()]), segments.POSTING)
        starts = np.array([start for start, _data in rows], np.int64)
        starts = np.append(starts, self._loose_places[loose_numbers])
        sizes = np.ones(len(starts), np.int64)
        sizes[: len(packed)] = [len(data) // segments.POSTING.itemsize for data in packed]
        places = np.repeat(starts, sizes)
        places += entries["offset"]
        return places, entries["count"]
