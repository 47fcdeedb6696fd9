"""Passages of made-up words in Zipf's spread, with clustered vectors. This runs inside an installation."""

import json
import time
from itertools import product
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from django.db import connection
from pgvector import HalfVector

from companion.accounts.models import User
from rag.access import Scope
from rag.models import Collection, Document, Passage, VectorSpace
from rag.retrieval import hybrid, segments
from rag.retrieval.vector_search import EXACT_UP_TO, build_index, nearest
from search.keywords import ENTRY, pack_keywords

DIMENSIONS, CLUSTERS, COLLECTIONS, WORDS_EACH, BATCH = 384, 2000, 100, 100, 1000
WARMING, SEARCHES, COMPARED = 60, 100, 30
WORDS = ["".join(parts) + "k" for parts in product(*["bdfglmnprt", "aeiou"] * 3)][:50_000]
SPREAD = np.cumsum(1 / np.arange(1, len(WORDS) + 1))

_chance = np.random.default_rng(0)
_centres = _chance.standard_normal((CLUSTERS, DIMENSIONS))
_directions = _chance.standard_normal((24, DIMENSIONS)) / 24**0.5


def print_searches(size: int) -> None:
    space = VectorSpace.objects.get_or_create(embedder="generated", dimensions=DIMENSIONS)[0]
    _grow_to(size, space)
    everyone = User.objects.get_or_create(username="head", is_superuser=True, is_staff=True)[0]
    pupil = User.objects.get_or_create(username="pupil")[0]
    cases = [("any words", everyone, len(WORDS)), ("common words", everyone, 20), ("1% readable", pupil, len(WORDS))]
    print(json.dumps([(f"{size:,} passages, {name}", _search(Scope(user), space, top)) for name, user, top in cases]))


def _search(scope: Scope, space: VectorSpace, commonest: int) -> str:
    times: list[float] = []
    found: list[float] = []
    readable = scope.checked()
    for vector in (vectors := _vectors(WARMING + SEARCHES)):
        query = " ".join(WORDS[rank] for rank in _ranks(5, commonest))
        embedder = SimpleNamespace(name=space.embedder, embed=lambda *_, given=vector: [given])
        with patch.object(hybrid, "embedder", return_value=embedder):
            began = time.monotonic()
            assert hybrid.search(query, scope, method="hybrid")
            times.append(time.monotonic() - began)
    few = readable.passages().count() <= EXACT_UP_TO
    for vector in vectors[:COMPARED]:  # afterwards, since an exact search reads the whole table through the caches
        used, exact = (list(nearest(vector, space, readable, 100, exact=way, also=[]))[:10] for way in (few, True))
        found.append(len(set(used) & set(exact)) / len(exact))
    return f"{np.percentile(times[WARMING:], 95) * 1000:.0f} ms at the 95th percentile; finds {np.mean(found):.0%} of the exact ten"


def _grow_to(size: int, space: VectorSpace) -> None:
    collections = [Collection.objects.get_or_create(name=f"Shelf {n}", restricted=n > 0)[0] for n in range(COLLECTIONS)]
    entries = np.concatenate([np.frombuffer(pack_keywords(f"{word} of the"), ENTRY)[:1] for word in WORDS])
    columns = "document_id, collection_id, position, start, text, heading, table_header, keywords, embedding, space_id"
    with connection.cursor() as cursor:
        cursor.execute(f"DROP INDEX IF EXISTS passage_vectors_{space.pk}")
        for first in range(Passage.objects.count(), size, BATCH):
            documents = Document.objects.bulk_create(
                Document(collection=collection, name="Generated", sha256=str(first), size=0, status="ready")
                for collection in collections
            )
            with cursor.copy(f"COPY rag_passage ({columns}) FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types("int8 int8 int4 int4 text text text bytea bytea int8".split())
                for position, vector in enumerate(_vectors(BATCH)):
                    ranks, document = _ranks(WORDS_EACH), documents[position * COLLECTIONS // BATCH]
                    distinct, counts = np.unique(ranks, return_counts=True)
                    (keywords := entries[distinct])["count"] = counts
                    text = " ".join(WORDS[rank] for rank in ranks.tolist())
                    place = (document.pk, document.collection_id, position, 0)
                    copy.write_row((*place, text, "", "", keywords.tobytes(), HalfVector(vector).to_binary(), space.pk))
        for number in segments.full_but_unpacked():
            segments.pack(number)
        if size > EXACT_UP_TO:
            build_index(space)
        cursor.execute("VACUUM ANALYZE")


def _ranks(count: int, commonest: int = len(WORDS)) -> np.ndarray:
    return np.searchsorted(SPREAD, _chance.random(count) * SPREAD[commonest - 1])


def _vectors(count: int) -> np.ndarray:
    vectors = _centres[_chance.integers(CLUSTERS, size=count)] + _chance.standard_normal((count, 24)) @ _directions
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
