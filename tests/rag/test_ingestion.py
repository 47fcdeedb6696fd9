"""A long document is found by keyword first, while its vectors follow."""

from datetime import timedelta

import pytest
from django.utils import timezone

from common import jobs
from inference.errors import ModelError
from rag import changes
from rag.access import Scope
from rag.collections import create_collection
from rag.documents import add_document, attach, delete_document, move_document, replace_document, retry_document
from rag.ingestion import pipeline, upkeep
from rag.models import Document, Passage
from rag.retrieval.hybrid import search
from tests.documents import make_locked_pdf

pytestmark = pytest.mark.django_db

SECTIONS = 80
FIRST_STEP = pipeline.EMBEDDED_AT_A_TIME


class Killed(BaseException):
    """Nothing catches it, as when the process dies."""


def book(animal="tapir"):
    return "\n\n".join(f"## Part {n}\n\nThe {animal} drinks at pond{n}." for n in range(SECTIONS)).encode()


def found(query, user):
    return {hit.passage.text.split()[-1] for hit in search(query, Scope(user), method="keyword")}


def fail(error):
    def action():
        raise error

    return action


def without_vectors():
    return Passage.objects.filter(space=None).count()


@pytest.fixture
def document():
    return add_document(create_collection("Books"), "book.md", book())


@pytest.fixture
def midway(embedder):
    """midway(action) runs it once, when the first vectors are saved and the next are asked for."""
    real = embedder.embed

    def arrange(action):
        def embed(texts, kind, **options):
            if kind == "passage" and len(embedder.seen) == FIRST_STEP:
                embedder.embed = real
                action()
            return real(texts, kind, **options)

        embedder.embed = embed

    return arrange


@pytest.fixture
def page_of(signed_in, admin):
    return lambda document: signed_in(admin).get(f"/library/documents/{document.pk}/").text


def test_it_is_found_before_it_is_ready_and_says_how_far_it_has_come(document, owner, midway, work_off, api, page_of):
    def state():
        body = api(owner).get(f"/documents/{document.pk}").json()
        return body["status"], body["searchable"]

    seen = []
    midway(lambda: seen.extend([state(), found("pond79", owner), page_of(document)]))
    assert state() == ("queued", False)
    work_off()
    assert seen[:2] == [("processing", True), {"pond79."}]
    assert f"{FIRST_STEP} of {SECTIONS} passages" in seen[2]
    assert state() == ("ready", True) and without_vectors() == 0


def test_after_a_crash_it_carries_on_without_embedding_or_saving_anything_twice(document, midway, work_off, embedder):
    midway(fail(Killed()))
    with pytest.raises(Killed):
        work_off()
    saved = set(Passage.objects.values_list("pk", flat=True))
    upkeep.keep_up()
    assert without_vectors() == SECTIONS - FIRST_STEP

    Document.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    jobs.sweep()
    work_off()
    assert Document.objects.get().status == "ready" and without_vectors() == 0
    assert set(Passage.objects.values_list("pk", flat=True)) == saved
    assert len(embedder.seen) == len(saved) == SECTIONS


def test_while_the_embedder_is_away_a_file_is_found_by_keyword_and_is_not_ready(shelve, owner, embedder, work_off):
    embedder.error = ModelError("Away.")
    document = shelve({"a.txt": "A tapir drinks."})["a.txt"]
    assert (document.status, document.error) == ("queued", "Away.") and found("tapir", owner)
    embedder.error = None
    work_off()
    document.refresh_from_db()
    assert (document.status, document.error, without_vectors()) == ("ready", "", 0)


def test_a_failure_midway_is_shown_and_a_retry_keeps_the_finished_vectors(
    document, midway, work_off, embedder, page_of
):
    midway(fail(ModelError("The key was refused.", permanent=True)))
    work_off()
    assert Document.objects.get().status == "failed"
    assert "The key was refused. Part of it is found only by its exact words" in page_of(document)
    retry_document(document)
    work_off()
    assert Document.objects.get().status == "ready" and len(embedder.seen) == SECTIONS


def test_a_new_version_takes_over_at_once_and_what_derives_from_it_is_told_once(
    document, owner, midway, work_off, embedder, monkeypatch
):
    work_off()
    monkeypatch.setattr(changes, "_handlers", [(told := []).append])
    replace_document(document, "book.md", book("okapi"))
    assert found("tapir", owner) and not found("okapi", owner)
    embedder.seen, seen = [], []
    midway(lambda: seen.extend([bool(found("tapir", owner)), bool(found("okapi", owner))]))
    work_off()
    assert seen == [False, True] and told == [document]
    assert Document.objects.get().status == "ready" and Passage.objects.count() == SECTIONS


def test_a_version_that_arrives_midway_is_read(document, owner, midway, work_off):
    midway(lambda: replace_document(document, "book.md", book("okapi")))
    work_off()
    work_off()
    assert found("okapi", owner) and not found("tapir", owner) and without_vectors() == 0


def test_a_bad_version_that_arrives_midway_leaves_the_missing_vectors_to_upkeep(document, owner, midway, work_off):
    midway(lambda: replace_document(document, "book.pdf", make_locked_pdf()))
    work_off()
    work_off()
    upkeep.keep_up()
    assert Document.objects.get().status == "failed" and found("tapir", owner) and without_vectors() == 0


def test_it_can_be_moved_midway(document, midway, work_off):
    elsewhere = create_collection("Elsewhere")
    midway(lambda: move_document(document, elsewhere))
    work_off()
    work_off()
    assert Document.objects.get().status == "ready"
    assert Passage.objects.filter(collection=elsewhere, space__isnull=False).count() == SECTIONS


def test_it_can_be_deleted_midway(document, midway, work_off, tables_holding):
    midway(lambda: delete_document(document))
    work_off()
    assert tables_holding("tapir") == []


def test_embedding_gives_way_to_a_file_that_cannot_be_searched_yet(document, midway, work_off, embedder):
    midway(lambda: add_document(document.collection, "note.txt", b"An okapi hides."))
    pipeline.ingest_in_turn(document.pk)
    assert set(Document.objects.values_list("status", flat=True)) == {"queued"} and without_vectors()
    work_off()
    assert set(Document.objects.values_list("status", flat=True)) == {"ready"}
    assert len(embedder.seen) == SECTIONS + 1


def test_a_reply_that_reads_a_long_attachment_leaves_its_vectors_to_a_worker(owner, work_off, embedder):
    attachment = attach(owner, "book.md", book())
    pipeline.ingest(attachment.pk, until_searchable=True)
    assert Document.objects.get().is_searchable and embedder.seen == []
    work_off()
    assert Document.objects.get().status == "ready" and without_vectors() == 0


def test_a_postponed_document_is_not_tried_again_before_its_time(shelve, embedder):
    embedder.error = ModelError("Away.")
    document = shelve({"a.txt": "A tapir drinks."})["a.txt"]
    embedder.error = None
    pipeline.ingest(document.pk)
    assert embedder.seen == []
