"""Exact BM25 over the passages that a user may read. Word statistics come from those passages alone."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection
from numpy.typing import NDArray
from psycopg import Cursor

from rag import segments
from rag.access import Shelves
from search import bm25
from search.keywords import QueryTerm, query_terms, term_forms

# One statement, so that it sees each passage once even while a segment is being packed or thrown away.
_SQL = f"""
    SELECT 'segment', number, 0::bigint, shelves, lengths FROM rag_segment
    UNION ALL
    SELECT 'posting', segment, key, entries, NULL FROM rag_posting WHERE key = ANY(%(keys)s::bigint[])
    UNION ALL
    SELECT 'passage', passage.id, 0, passage.keywords, NULL FROM ({segments.UNPACKED_SQL}) unpacked, LATERAL (
        SELECT id, keywords FROM rag_passage
        WHERE id >= number * {segments.SIZE} AND id < (number + 1) * {segments.SIZE}
        AND (collection_id = ANY(%(collections)s::bigint[]) OR document_id = ANY(%(attachments)s::bigint[]))
        OFFSET 0
    ) passage
"""


@dataclass(frozen=True)
class KeywordScores:
    ids: NDArray[np.int64]  # of every passage on the shelves
    scores: NDArray[np.float32]

    def best(self, limit: int) -> dict[int, float]:
        places = np.flatnonzero(self.scores)
        if len(places) > limit:
            places = places[np.argpartition(-self.scores[places], limit)[:limit]]
        return self._at(places[np.lexsort((self.ids[places], -self.scores[places]))])

    def of(self, passage_ids: list[int]) -> dict[int, float]:
        return self._at(np.flatnonzero(np.isin(self.ids, passage_ids)))

    def _at(self, places: NDArray[np.intp]) -> dict[int, float]:
        return dict(zip(self.ids[places].tolist(), self.scores[places].tolist(), strict=True))


def keyword_scores(query: str, shelves: Shelves) -> KeywordScores:
    terms = query_terms(query)
    ids, lengths, postings = _look_up(terms, shelves)
    return KeywordScores(ids, bm25.score(terms, postings, lengths, len(ids)))


def passage_counts(text: str, shelves: Shelves) -> tuple[int, dict[str, int]]:
    """How many passages there are, and how many hold each of `search.terms.terms(text)`."""
    forms = term_forms(text)
    ids, _, postings = _look_up([QueryTerm(keys, 1) for keys in forms.values()], shelves)
    return len(ids), {term: len(places) for term, (places, _) in zip(forms, postings, strict=True)}


def _look_up(
    terms: list[QueryTerm], shelves: Shelves
) -> tuple[bm25.Numbers, NDArray[np.floating], list[bm25.Postings]]:
    rows = _fetch(terms, shelves)
    packed = _Packed(rows["segment"], rows["posting"], shelves)
    loose = bm25.Keywords([keywords for _, _, keywords, _ in rows["passage"]])
    ids = np.concatenate([packed.ids, np.array([row[0] for row in rows["passage"]], np.int64)])
    postings = []
    for term, (loose_places, loose_counts) in zip(terms, loose.postings(terms), strict=True):
        places, counts = packed.postings(term)
        postings.append((np.append(places, loose_places + len(packed.ids)), np.append(counts, loose_counts)))
    return ids, np.append(packed.lengths, loose.lengths), postings


def _fetch(terms: list[QueryTerm], shelves: Shelves) -> dict[str, list[Any]]:
    keys = [key for term in terms for key in term.keys]
    connection.ensure_connection()
    # Django's own cursors speak text, in which bytes take twice the room and several times as long.
    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        arguments = {"keys": keys, "collections": shelves.collection_ids, "attachments": shelves.attachment_ids}
        rows = defaultdict(list)
        for row in cursor.execute(_SQL, arguments, binary=True).fetchall():
            rows[row[0]].append(row[1:])
    return rows


class _Packed:
    """The readable passages of all segments, numbered from 0."""

    def __init__(self, segment_rows: list[Any], posting_rows: list[Any], shelves: Shelves) -> None:
        numbers = np.array([row[0] for row in segment_rows], np.int64)
        readable = [*shelves.collection_ids, *(-attachment for attachment in shelves.attachment_ids)]
        slots = np.flatnonzero(np.isin(np.frombuffer(b"".join(r[2] for r in segment_rows), segments.SHELF), readable))
        self.ids = numbers[slots // segments.SIZE] * segments.SIZE + slots % segments.SIZE
        self.lengths = np.frombuffer(b"".join(row[3] for row in segment_rows), segments.LENGTH)[slots]
        self._place_of_slot = np.full(len(numbers) * segments.SIZE, -1, np.int32)
        self._place_of_slot[slots] = np.arange(len(slots))
        first_slot = {number: index * segments.SIZE for index, number in enumerate(numbers.tolist())}
        self._by_key = defaultdict(list)
        for number, key, entries, _ in posting_rows:
            self._by_key[key].append((first_slot[number], entries))

    def postings(self, term: QueryTerm) -> bm25.Postings:
        rows = [row for key in term.keys for row in self._by_key.get(key, ())]
        entries = np.frombuffer(b"".join(data for _, data in rows), segments.POSTING)
        sizes = [len(data) // segments.POSTING.itemsize for _, data in rows]
        places = self._place_of_slot[np.repeat(np.array([slot for slot, _ in rows], int), sizes) + entries["offset"]]
        readable = places >= 0
        return places[readable].astype(np.int64), entries["count"][readable].astype(np.int64)
