"""Companion's own export, imported again."""

from datetime import UTC, datetime

import pytest

from common.jobs import requeue
from companion.chat.models import Reply
from companion.chat.sending import send
from companion.personas.models import Persona
from companion.providers.models import Provider
from inference.errors import ModelError
from memory.editing import add_memory
from rag.collections import create_folder, own_library
from rag.models import Collection
from tests.moving.samples import RIVERS, exported, said
from tests.servers import ROOT

pytestmark = pytest.mark.django_db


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
