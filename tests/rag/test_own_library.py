import io

import pytest
from django.core.files.base import ContentFile

from common.errors import Refused
from common.fair_queues import run_next
from companion.accounts.erasure import delete_account
from companion.accounts.models import SiteSettings
from companion.chat.conversations import delete_conversation, start_conversation
from companion.chat.sending import send
from companion.moving.exporting import write_export
from companion.replies.tasks import write_reply
from companion.tutor.models import Question
from companion.tutor.topics import refresh
from rag.access import Scope
from rag.collections import create_collection, create_folder, own_library
from rag.documents import add_document, attach, move_document, replace_document
from rag.ingestion.pipeline import ingest
from rag.models import Document
from rag.notes import read_note, write_note
from rag.retrieval import segments
from rag.retrieval.hybrid import search
from tests.tutor.samples import study

pytestmark = pytest.mark.django_db

KILN = "The pottery kiln is fired to 1240 degrees every second Thursday."
LOOM = "The weaving loom needs oiling after every forty metres of cloth."


def found(user, query="kiln", collections=None, **options):
    return [hit.passage.document.name for hit in search(query, Scope(user, collections), **options)]


@pytest.fixture
def note(owner, work_off):
    note = write_note(create_folder(owner, "Crafts"), "Kiln", KILN)
    work_off()
    note.refresh_from_db()
    return note


def test_a_library_is_searched_by_default_and_its_id_covers_its_folders(owner, note):
    assert found(owner) == found(owner, collections=[own_library(owner).pk]) == ["Kiln.md"]
    assert found(owner, collections=[]) == found(owner, collections=[create_folder(owner, "Other").pk]) == []


@pytest.mark.parametrize("who", ["outsider", "admin"])
def test_nobody_else_reaches_it(request, who, note, api, signed_in):
    other = request.getfixturevalue(who)
    pages, client = signed_in(other), api(other)
    assert found(other) == found(other, collections=[note.collection_id]) == []
    assert client.get("/collections").json()["results"] == []
    for path in (f"/documents/{note.pk}", f"/collections/{note.collection_id}"):
        assert client.get(path).status_code == client.delete(path).status_code == 404
    assert client.upload(f"/collections/{note.collection_id}/documents", ContentFile(b"x", "x.txt")).status_code == 404
    for action in ("", "edit/", "move/", "download/", "delete/", "replace/", "viewer/"):
        assert pages.get(f"/library/documents/{note.pk}/{action}").status_code == 404
    for path in ("/library/", "/library/suggestions/?q=kiln", "/manage/usage", "/study/", "/"):
        assert not {"Kiln.md", "Crafts"} & set(pages.get(path).text.replace("<", " ").replace(">", " ").split())


def test_it_cannot_be_shared(admin, api):
    response = api(admin).patch(f"/collections/{own_library(admin).pk}", {"groups": None})
    assert "cannot be shared" in response.json()["detail"]


def test_two_users_may_have_folders_of_one_name_but_one_user_may_not(owner, outsider):
    create_collection("Maths"), create_folder(owner, "Maths"), create_folder(outsider, "Maths")
    with pytest.raises(Refused, match="folder of that name"):
        create_folder(owner, "MATHS")


def test_an_edited_note_is_found_by_its_new_words(owner, note, signed_in, work_off):
    signed_in(owner).post(f"/library/documents/{note.pk}/edit/", {"title": "Loom", "text": LOOM})
    note.refresh_from_db()
    assert read_note(note) == ("Loom", LOOM)
    work_off()
    assert found(owner, "oiling", method="keyword") == ["Loom.md"]
    assert found(owner, "pottery", method="keyword") == []


def test_the_quota_refuses_by_name_and_lets_the_same_file_in_again(owner, api, signed_in):
    SiteSettings.objects.create(pk=1, storage_mb=1)
    first = b"a " * 400_000
    assert api(owner).upload("/documents", ContentFile(first, "a.txt")).status_code == 202
    assert api(owner).upload("/documents", ContentFile(first, "a.txt")).status_code == 202
    assert "no room" in api(owner).upload("/documents", ContentFile(first + b"b", "b.txt")).json()["detail"]
    with pytest.raises(Refused, match="no room"):
        attach(owner, "c.txt", first + b"c")
    with pytest.raises(Refused, match="no room"):
        replace_document(Document.objects.get(), "a.txt", first * 2)
    assert "781.2\xa0KB of 1.0\xa0MB used" in signed_in(owner).get("/library/mine/", follow=True).text


def test_a_kept_attachment_is_found_in_a_new_chat_and_outlives_its_own(owner, ask, model, signed_in):
    model.reply = KILN
    first = ask("How hot is the kiln fired?", files=[ContentFile(KILN.encode(), "kiln.txt")])
    document = owner.attachments.get()
    segments.pack(document.passages.get().pk // segments.SIZE)
    assert not ask("How hot is the kiln fired?").citations.exists()
    assert "In your library" in signed_in(owner).post(f"/library/documents/{document.pk}/keep/").text
    assert "In your library" in signed_in(owner).get(f"/chats/{first.conversation.pk}/").text
    delete_conversation(first.conversation, forget_learned=False)
    assert found(owner, method="keyword") == ["kiln.txt"]
    assert ask("How hot is the pottery kiln fired?").citations.get().document == document


def test_a_move_onto_the_same_file_is_refused(owner, note):
    twin = write_note(own_library(owner), "Kiln", KILN)
    with pytest.raises(Refused, match="has this file already"):
        move_document(twin, note.collection)


def test_a_picked_document_alone_is_read_and_stays_when_its_chat_goes(owner, outsider, shelve, model, work_off):
    shelf = shelve({"old.txt": KILN, "new.txt": KILN.replace("1240", "1310")})
    chat = start_conversation(owner)
    send(chat, "How hot is the kiln fired?", picked=[shelf["new.txt"].pk])
    work_off()
    prompt = model.requests[-1].messages[-1].content
    assert "1310" in prompt and "1240" not in prompt
    delete_conversation(chat, forget_learned=False)
    assert Document.objects.count() == 2
    with pytest.raises(Refused, match="may no longer read"):
        send(start_conversation(owner), "Hello", picked=[write_note(own_library(outsider), "Diary", "Secret.").pk])


def test_a_reply_does_not_wait_for_the_vectors_of_a_picked_book(owner, model, monkeypatch):
    monkeypatch.setattr("rag.ingestion.pipeline.EMBEDDED_BEFORE_SAVING", 0)
    book = add_document(own_library(owner), "book.txt", ContentFile(KILN.encode()))
    write_reply(send(start_conversation(owner), "How hot is the kiln fired?", picked=[book.pk]).pk)
    book.refresh_from_db()
    assert "1240" in model.prompts[-1]
    assert book.vectors_due and book.status == Document.Status.QUEUED


def test_suggestions_ignore_accents_and_escape_names(owner, signed_in):
    write_note(own_library(owner), "Résumé <b>", "Text.")
    assert "Résumé &lt;b&gt;" in signed_in(owner).get("/library/suggestions/?q=resume").text


def test_users_take_turns_and_their_attachments_go_first(owner, work_off):
    shared = create_collection("Shared")
    for number in range(3):
        add_document(shared, f"shared{number}", f"Shared {number}.".encode())
    for number in range(2):
        add_document(own_library(owner), f"own{number}", f"Own {number}.".encode())
    attach(owner, "attached", b"Attached.")
    order = []
    for _ in range(6):
        run_next("ingest")
        order += Document.objects.filter(status="ready").exclude(name__in=order).values_list("name", flat=True)
    assert [set(order[:2]), set(order[2:4])] == [{"shared0", "attached"}, {"shared1", "own0"}]


def test_a_turn_reads_its_attachment_while_the_ingest_worker_is_busy(owner):
    from companion.replies.tasks import write_reply

    reply = send(start_conversation(owner), "What is this?", files=[ContentFile(KILN.encode(), "kiln.txt")])
    write_reply(reply.pk)
    assert owner.attachments.get().status == "ready"


def test_export_and_import_bring_folders_notes_and_reviews(owner, outsider, note, api, work_off):
    create_folder(owner, "Empty")
    study(owner, note.passages.get())
    write_export(owner, exported := io.BytesIO())
    for _ in range(2):
        api(outsider).upload("/imports", ContentFile(exported.getvalue(), "mine.zip"))
        work_off()
    copy = Document.objects.get(collection__owner=outsider)
    assert (copy.collection.name, copy.is_note, read_note(copy)) == ("Crafts", True, ("Kiln", KILN))
    assert outsider.own_collections.count() == 3
    assert outsider.reviews.filter(question__topic__document=copy).count() == 1


def test_erasing_the_account_erases_it(owner, note, tables_holding, settings, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(owner)
    assert tables_holding("kiln") == tables_holding("Crafts") == []
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_an_old_document_is_read_again_and_keeps_citations_cards_and_reviews(
    owner, note, ask, model, signed_in, work_off
):
    model.reply = KILN
    reply = ask("How hot is the pottery kiln fired?")
    question = study(owner, note.passages.get()).question
    Question.objects.filter(pk=question.pk).update(quote=KILN.replace("1240", "9801240"))
    Document.objects.update(reader_version=1)
    pages = signed_in(owner)
    assert "Read them again" in pages.get("/library/").text
    pages.post("/library/read-again/")
    work_off()
    refresh(Document.objects.all())
    question.refresh_from_db()
    assert question.quote == KILN and question.reviews.filter(user=owner).exists()
    assert "<mark>" in pages.get(f"/citations/{reply.citations.get().pk}/").text
    assert "Read them again" not in pages.get("/library/").text


@pytest.mark.django_db(transaction=True)
def test_an_old_citation_says_that_its_source_has_changed_or_gone(owner, note, ask, model, signed_in):
    model.reply = KILN
    reply = ask("How hot is the pottery kiln fired?")
    pages, chat = signed_in(owner), reply.conversation.get_absolute_url()
    assert "Changed since" not in pages.get(chat).text
    ingest(replace_document(note, "Loom.md", LOOM.encode()).pk)
    assert "Changed since" in pages.get(chat).text
    assert "quoted an earlier version" in pages.get(f"/citations/{reply.citations.get().pk}/").text
    note.delete()
    assert "has been deleted since" in pages.get(chat).text


def test_naming_anothers_document_as_an_attachment_does_not_open_it(owner, outsider, work_off):
    document = add_document(own_library(owner), "kiln.txt", ContentFile(KILN.encode()))
    work_off()
    assert search("kiln", Scope(owner, [], [document.pk]))
    assert not search("kiln", Scope(outsider, [], [document.pk]))
