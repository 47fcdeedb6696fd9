"""The inverted index: passages' keywords, packed by term for each range of passage ids.

Writers never add to a segment, so they share no rows. They throw away the segments that they touch, and those ranges
are searched from the passages' own rows until upkeep packs them again.
"""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from django.db import connection, transaction

from rag.models import Posting, Segment
from search.bm25 import Keywords

SIZE = 2048
POSTING = np.dtype([("offset", "<u2"), ("count", "u1")])
LENGTH = np.dtype("<u2")
# So many passages in a row from one source: a collection's id, or an attachment's negated, or 0 for no passage.
RUN = np.dtype([("source", "<i8"), ("length", "<u2")])
SOURCE_SQL = "coalesce(collection_id, -document_id)"
_LOCKS = 7001  # the first half of an advisory lock's key

# Each range that holds a passage, found with one index probe apiece.
UNPACKED_SQL = f"""
    SELECT number FROM generate_series(
        (SELECT min(id) / {SIZE} FROM rag_passage), (SELECT max(id) / {SIZE} FROM rag_passage)
    ) AS number
    EXCEPT SELECT number FROM rag_segment
"""


def unpack(passage_ids: Iterable[int]) -> None:
    """Call in the transaction that writes or deletes these passages."""
    numbers = sorted({passage_id // SIZE for passage_id in passage_ids})
    if not numbers:
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock_shared(%s, n) FROM unnest(%s::int[]) n", [_LOCKS, numbers])
        cursor.execute(
            "WITH gone AS (DELETE FROM rag_segment WHERE number = ANY(%s) RETURNING number) "
            "DELETE FROM rag_posting WHERE segment = ANY(ARRAY(SELECT number FROM gone))",
            [numbers],
        )


def full_but_unpacked() -> list[int]:
    """The last range is left alone: it is still being written."""
    with connection.cursor() as cursor:
        cursor.execute(f"{UNPACKED_SQL} EXCEPT SELECT max(id) / {SIZE} FROM rag_passage ORDER BY 1")
        return [number for (number,) in cursor.fetchall()]


@transaction.atomic
def pack(number: int) -> None:
    """Pack one range, unless somebody is writing to it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s::int)", [_LOCKS, number])
        if not cursor.fetchone()[0] or Segment.objects.filter(number=number).exists():
            return
        cursor.execute(
            f"SELECT id, {SOURCE_SQL}, keywords FROM rag_passage WHERE id >= %s AND id < %s",
            [number * SIZE, (number + 1) * SIZE],
        )
        sources = np.zeros(SIZE, np.int64)
        packed = [b""] * SIZE
        for passage_id, source, passage_keywords in cursor.fetchall():
            sources[passage_id % SIZE] = source
            packed[passage_id % SIZE] = passage_keywords
        keywords = Keywords(packed)
        lengths = np.minimum(keywords.lengths, np.iinfo(LENGTH).max).astype(LENGTH)
        runs = np.array([(source, len(list(run))) for source, run in groupby(sources.tolist())], RUN)
        Segment.objects.create(number=number, runs=runs.tobytes(), lengths=lengths.tobytes())

        order = np.argsort(keywords.keys, kind="stable")
        entries = np.empty(len(order), POSTING)
        entries["offset"], entries["count"] = keywords.places[order], keywords.counts[order]
        keys, starts = np.unique(keywords.keys[order], return_index=True)
        data = entries.tobytes()
        bounds = (np.append(starts, len(order)) * POSTING.itemsize).tolist()
        with cursor.copy(f"COPY {Posting._meta.db_table} (key, segment, entries) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int8", "int8", "bytea"])
            for key, start, end in zip(keys.tolist(), bounds, bounds[1:], strict=False):
                copy.write_row((key, number, data[start:end]))
