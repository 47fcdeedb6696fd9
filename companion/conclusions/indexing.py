"""Keeps the vectors of conclusions current."""

from pgvector import HalfVector

from common.database import release_connection
from companion.conclusions.models import Conclusion
from memory.indexing import made_by_another
from search.encoders import embedder

BATCH = 32
MOST_AT_A_TIME = 2000  # the scheduler calls again


def embed_stale() -> None:
    """Make the vectors that are missing or another embedder's. Raises ModelError."""
    model = embedder()
    name = model.name
    stale = Conclusion.objects.filter(made_by_another(name)).exclude(question="")
    ids = list(stale.order_by("-pk").values_list("pk", flat=True)[:MOST_AT_A_TIME])
    for start in range(0, len(ids), BATCH):
        questions = dict(stale.filter(pk__in=ids[start : start + BATCH]).values_list("pk", "question"))
        release_connection()
        vectors = model.embed(list(questions.values()), "query", background=True)
        for pk, vector in zip(questions, vectors, strict=True):
            stale.filter(pk=pk).update(vector=HalfVector(vector), embedder=name)
