"""A large library is searched through an index of its vectors. Here a small one is made to count as large."""

import pytest
from django.db import connection

from rag.access import Scope
from rag.ingestion import upkeep
from rag.models import Collection, VectorSpace
from rag.retrieval import hybrid

pytestmark = pytest.mark.django_db(transaction=True)

CRAFTS = "\n\n".join(f"## Craft {n}\n\nThe {'kiln ' * (n % 4)}workshop stores tool{n}." for n in range(30))


@pytest.fixture
def make_large(monkeypatch):
    def index():
        for module in (upkeep, hybrid):
            monkeypatch.setattr(module, "EXACT_UP_TO", 0)
        upkeep.keep_up()
        names.append(f"passage_vectors_{VectorSpace.objects.get().pk}")
        assert names[0] in connection.introspection.get_constraints(connection.cursor(), "rag_passage")

    names = []
    yield index
    for name in names:
        connection.cursor().execute(f"DROP INDEX IF EXISTS {name}")


def test_it_finds_what_an_exact_search_finds_and_nothing_that_is_closed(owner, shelve, make_large, monkeypatch):
    def scored():
        hits = hybrid.search("kiln tool7", Scope(owner), method="hybrid")
        return [(hit.passage.document.name, hit.keyword, hit.vector) for hit in hits]

    shelve({"crafts.md": CRAFTS})
    shelve({"closed.md": "The kiln workshop stores tool7."}, "Staff")
    Collection.objects.filter(name="Staff").update(restricted=True)
    monkeypatch.setattr(hybrid, "CANDIDATES", 5)
    exact = scored()
    make_large()
    indexed = scored()
    assert indexed[:3] == exact[:3]  # farther down there are ties
    assert all(name == "crafts.md" and vector is not None for name, _keyword, vector in indexed)
