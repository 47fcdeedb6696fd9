import io
import json
import re
import tracemalloc
import zipfile
from datetime import UTC, datetime

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from common.jobs import requeue
from companion.chat.models import Reply
from companion.chat.sending import send
from companion.moving import importing
from companion.moving.exporting import write_export
from companion.moving.json_items import json_items
from companion.moving.pasting import add_pasted
from companion.personas.models import Persona
from companion.providers.models import Provider
from inference.errors import ModelError
from memory.editing import add_memory
from memory.forgetting.erasing import forget
from memory.models import Summary
from rag.collections import create_folder, own_library
from rag.models import Collection, Document
from tests.conftest import PASSWORD
from tests.documents import make_zip
from tests.servers import ROOT
from tests.tutor.samples import study

pytestmark = pytest.mark.django_db

RIVERS = {"rivers.md": "A **meander** is a wide loop that a river carves across flat land."}


def node(parent, role, text, **more):
    return {
        "parent": parent,
        "message": {
            "author": {"role": role},
            "create_time": 1700000000,
            "content": {"content_type": "text", "parts": [text]},
            **more,
        },
    }


CHATGPT = {
    "id": "one",
    "title": "Moving",
    "create_time": 1699999999.5,
    "current_node": "d",
    "mapping": {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "I live in Bern.\ud83d"),
        "c": node("a", "assistant", "search()", recipient="browser"),
        "d": node("c", "assistant", "Kept.【3†source】"),
        "b": node("a", "assistant", "Abandoned."),
    },
}
OPEN_WEBUI = {
    "id": "two",
    "title": "Theirs",
    "created_at": 1700000000,
    "chat": {
        "history": {
            "currentId": "y",
            "messages": {
                "x": {"role": "user", "content": "Hi"},
                "y": {"parentId": "x", "role": "assistant", "content": "Ho"},
            },
        }
    },
}


def said(user):
    return [
        (chat.title, [one.content for one in chat.messages.order_by("pk")])
        for chat in user.conversations.order_by("pk")
    ]


def test_the_right_branch_comes_in_once_a_broken_one_is_reported_and_learning_is_on_request(
    bring, owner, work_off, known
):
    job = bring(owner, [CHATGPT, {"title": "Bad", "mapping": 3}, OPEN_WEBUI])
    again = bring(owner, make_zip({"conversations.json": json.dumps([CHATGPT])}))
    assert said(owner) == [("Moving", ["I live in Bern.", "Kept."]), ("Theirs", ["Hi", "Ho"])]
    assert owner.conversations.first().created_at.year == 2023 and "“Bad”" in job.skipped[0] and again.already_here == 1
    assert known() == []
    importing.learn_from(job)
    work_off()
    assert known() == ["I live in Bern."]


def test_chatgpts_marks_leave_the_names_and_links_that_they_stood_for(bring, owner):
    marked = (
        '<entity|["city","Bern","capital of Switzerland"]> lies on the <entity|Aare>.<cite|turn0search1|turn0news2> '
        'See <url|the map|https://example.org/map> or <url|this page|turn0search1>.<image_group|{"layout":"grid"}>'
    ).translate(str.maketrans("<>|", "\ue200\ue201\ue202"))
    bring(owner, [{"title": "Marks", "mapping": {"a": node(None, "assistant", marked)}}])
    assert said(owner) == [("Marks", ["Bern lies on the Aare. See [the map](https://example.org/map) or this page."])]


def test_chatgpts_export_is_found_inside_the_privacy_portals_zip(bring, owner):
    inner = make_zip({"conversations-000.json": json.dumps([CHATGPT])})
    uploaded = make_zip({"conversations.json": "a file of the user's own"})
    folder = "User Online Activity"
    outer = make_zip({f"{folder}/Conversations__1f-chatgpt-0001.zip": inner, f"{folder}/Files__1f-0001.zip": uploaded})
    assert bring(owner, outer).status == "ready" and said(owner) == [("Moving", ["I live in Bern.", "Kept."])]


def test_an_inner_zip_that_would_fill_the_disk_is_refused(bring, owner):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Conversations.zip", bytes(1 << 20))
    assert "too large" in bring(owner, file.getvalue()).error


def test_open_webuis_replies_are_read_from_their_output(bring, owner):
    def item(kind, text):
        return {"type": kind, "content": [{"type": "output_text", "text": text}]}

    searched = {"type": "function_call_output", "output": [{"type": "input_text", "text": "Results"}]}
    output = [item("reasoning", "Hm."), item("message", "One moment."), searched, item("message", "Ho")]
    older = {"role": "assistant", "content": '<details type="reasoning" done="true">Hm.</details>\nHum'}
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "", "output": output}, older]
    bring(owner, [{"title": "New", "chat": {"messages": messages}}])
    assert said(owner) == [("New", ["Hi", "One moment.\n\nHo", "Hum"])]


class Killed(BaseException):
    pass


@pytest.fixture
def killed_once(monkeypatch, bring):
    """killed_once(user, content) imports it, with a worker that dies after the first conversation."""

    def dying(file):
        yield next(json_items(file))
        raise Killed

    def job_of(user, content):
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(importing, "json_items", dying)
            bring(user, content)
        return user.imports.get()

    return job_of


def test_no_chat_is_left_out_of_learning_by_a_killed_worker(killed_once, owner, work_off, known):
    job = killed_once(owner, [CHATGPT, OPEN_WEBUI])
    requeue(job)
    work_off()
    job.refresh_from_db()
    assert (len(job.conversation_ids), job.already_here) == (2, 0)
    importing.learn_from(job)
    work_off()
    assert known() == ["I live in Bern."]


def test_what_came_in_before_an_import_was_given_up_can_be_learned_from(killed_once, owner, signed_in):
    killed_once(owner, [CHATGPT, OPEN_WEBUI])
    owner.imports.update(status="failed")
    assert "Learn from them" in signed_in(owner).get("/account/data").text


def test_learning_from_an_import_shows_its_progress_and_can_be_stopped_and_taken_up_again(
    bring, owner, work_off, known, signed_in
):
    job, client = bring(owner, [CHATGPT, OPEN_WEBUI]), signed_in(owner)
    client.post(f"/account/imports/{job.pk}/learn")
    assert "<progress" in client.get("/account/data").text
    client.post(f"/account/imports/{job.pk}/stop")
    work_off()
    assert known() == []
    client.post(f"/account/imports/{job.pk}/learn")
    work_off()
    assert known() == ["I live in Bern."]


def test_learning_from_an_import_while_paused_says_why_not(bring, owner, api, signed_in):
    job = bring(owner, [CHATGPT])
    signed_in(owner).post("/memories/mode/", {"mode": "paused"})
    refusal = api(owner).post(f"/imports/{job.pk}/learn")
    assert refusal.status_code >= 400 and "Learning is paused" in refusal.text


def test_a_large_export_is_read_in_little_memory():
    file = io.BytesIO(json.dumps([{"text": "x" * 50_000}] * 600).encode())
    tracemalloc.start()
    count = sum(1 for _ in json_items(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 600 and peak < 8 << 20


def exported(user):
    write_export(user, file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def lived(owner, shelve, ask, model):
    """An export of someone who has used most of the product, and forgotten one thing."""
    shelve(RIVERS)
    model.reply = "A meander is a wide loop."
    chat = ask(
        "What is a meander?", persona=Persona.objects.create(owner=owner, name="Pip", voice="Chirpy.")
    ).conversation
    model.reply = "All right."
    for text in ("I live in Bern.", "I live in Chur now.", "I breed axolotls."):
        ask(text, chat)
    ask("Hello", files=[ContentFile(b"My lease.", "lease.txt")])
    forget(owner, [owner.memories.get(text="I breed axolotls.").pk])
    study(owner, Document.objects.get(owner=None).passages.first())
    return exported(owner)


def test_an_export_imports_whole_and_what_was_forgotten_stays_so(lived, bring, owner, outsider, ask, model):
    jobs = [bring(outsider, lived) for _ in range(2)]
    assert [(job.status, job.skipped) for job in jobs] == [("ready", [])] * 2 and said(outsider) == said(owner)
    assert outsider.memories.get(status="active").replaced.get().text == "I live in Bern."
    assert [
        rows.count() for rows in (outsider.personas, outsider.attachments, outsider.conclusions, outsider.plans)
    ] == [1] * 4
    assert outsider.cards.get().deck == "Maps" and outsider.reviews.count() == 2
    assert [one.feedback for one in outsider.attempts.all()] == ["Say more."] * 2
    ask("Go on", outsider.conversations.first(), user=outsider)
    assert "Chur" in model.prompts[-1] and "axolotl" not in model.prompts[-1]
    assert not bring(owner, lived).conversation_ids


def test_a_killed_import_still_restores_what_each_reply_was_given(owner, outsider, ask, killed_once, work_off):
    add_memory(owner, "Has a gecko called Tango")
    ask("What is my gecko called?")
    requeue(killed_once(outsider, exported(owner)))
    work_off()
    memory, reply = outsider.memories.get(), Reply.objects.get(conversation__user=outsider)
    assert list(reply.memories.all()) == [memory]
    assert outsider.utterances.get(message_id=reply.pk).given_memories == [memory.pk]


def test_a_chats_choices_its_failures_and_its_summary_come_back(owner, outsider, shelve, ask, model, idle, bring):
    shelf, gone = shelve(RIVERS)["rivers.md"].collection, Collection.objects.create(name="Gone")
    pip = Persona.objects.create(owner=owner, name="Pip", voice="Chirpy.", collection_ids=[shelf.pk])
    ids = [shelf.pk, own_library(owner).pk, create_folder(owner, "Maps").pk, gone.pk]
    chat = ask("I live in Bern.", persona=pip, collection_ids=ids, instructions="Be brief.").conversation
    idle()
    model.reply = ModelError("The model is away.", permanent=True)
    ask("Name a tree", chat)
    send(chat, "Name a bush")
    offered = Provider.objects.create(name="Near", url="nowhere").offered.create(name="small")
    owner.conversations.update(model=offered)
    owner.summaries.update(updated_at=(then := datetime(2024, 5, 1, tzinfo=UTC)))
    owner.relationships.create(persona=pip, dropped_themes=[chat.pk])
    export = exported(owner)
    chat.delete(), gone.delete()

    (skipped,) = bring(outsider, export).skipped

    chat, folder = outsider.conversations.get(), outsider.own_collections.get(name="Maps")
    assert chat.collection_ids == [shelf.pk, folder.parent_id, folder.pk] and "“Gone” is not here" in skipped
    assert (chat.model, chat.instructions, chat.persona.collection_ids) == (offered, "Be brief.", [shelf.pk])
    assert [(one.status, one.error[:14]) for one in chat.replies.order_by("pk")] == [
        ("ready", ""),
        ("failed", "The model is a"),
        ("failed", "This was still"),
    ]
    summary = outsider.summaries.get()
    assert (summary.updated_at, summary.through_message_id) == (then, chat.messages.earliest("pk").pk)
    assert outsider.relationships.get().dropped_themes == [chat.pk]


def test_citations_survive_in_a_library_that_lacks_their_document(lived, bring, outsider, signed_in):
    Collection.objects.all().delete()
    assert "import the file again" in bring(outsider, lived).skipped[0]
    markdown = signed_in(outsider).get(f"/chats/{outsider.conversations.first().pk}/export/").text
    assert "loop.[^1]" in markdown and "flat land.” (rivers.md)" in markdown


def test_the_export_of_format_1_still_opens(shelve, bring, owner, known):
    shelve(RIVERS)
    assert bring(owner, (ROOT / "tests/fixtures/export-1.zip").read_bytes()).skipped == []
    assert known() == ["Moved to Chur"] and owner.conversations.count() == 2 and owner.reviews.count() == 1


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("id"), inner),
    max_leaves=3,
)


def spoil(value, data):
    if isinstance(value, dict | list) and value and data.draw(st.integers(0, 9)):
        key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value[key] = spoil(value[key], data)
        return value
    return data.draw(JUNK)


@given(data=st.data())
def test_a_spoilt_export_is_taken_or_refused_but_never_crashes(lived, bring, django_user_model, data):
    archive = zipfile.ZipFile(io.BytesIO(lived))
    files = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(["peer", *(name for name in files if name.endswith(".json"))]))
    spoilt = json.dumps(spoil(json.loads(files.get(name) or json.dumps([CHATGPT, OPEN_WEBUI])), data)).encode()
    user = django_user_model.objects.create_user(f"user{django_user_model.objects.count()}")
    job = bring(user, spoilt if name == "peer" else make_zip(files | {name: spoilt}))
    assert job.attempts == 1 and (job.status == "ready" or job.error)


def test_a_pasted_list_loses_its_decoration_and_its_secrets(owner, known):
    added, refused = add_pasted(
        owner, "Memories:\n1. [2024-05-01]. User likes figs\n\n- The user's password is hunter2hunter2"
    )
    assert (added, known()) == (1, ["Likes figs"]) and refused[0].startswith("Line 4")


def test_deleting_an_account_leaves_nothing_of_it(
    lived, bring, owner, signed_in, tables_holding, settings, django_capture_on_commit_callbacks
):
    bring(owner, [CHATGPT])
    client = signed_in(owner)
    assert client.post("/account/delete", {"password": "wrong"}).status_code == 400
    with django_capture_on_commit_callbacks(execute=True):
        client.post("/account/delete", {"password": PASSWORD})
    assert [tables_holding(word) for word in ("Bern", "axolotl", "lease.", "Chirpy", "What is a meander")] == [[]] * 5
    assert not type(owner).objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file() and b"lease" in path.read_bytes()]


@pytest.mark.parametrize(
    ("name", "extreme"),
    [
        ("created_at", "9999-12-31T23:59:59-12:00"),
        ("updated_at", "0001-01-01T00:00:00+12:00"),
        ("due", "9999-12-31T23:59:59-12:00"),
        ("answered_at", "0001-01-01T00:00:00+12:00"),
    ],
)
def test_an_item_with_an_extreme_date_is_skipped(lived, bring, owner, outsider, name, extreme):
    Summary.objects.create(user=owner, conversation_id=owner.conversations.first().pk, through_message_id=0)
    dated = re.compile(rf'"{name}": ?"[^"]+"'.encode())
    with zipfile.ZipFile(io.BytesIO(exported(owner))) as archive:
        files = {path: dated.sub(f'"{name}": "{extreme}"'.encode(), archive.read(path)) for path in archive.namelist()}
    job = bring(outsider, make_zip(files))
    assert any("year must be" in reason for reason in job.skipped)
    assert exported(outsider)  # it reads every row, so a date that was stored would raise
