import pytest
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile

from companion.chat.sending import rate
from companion.conclusions.keeping import share
from memory.forgetting.erasing import forget_everything
from rag.collections import restrict_collection
from rag.documents import delete_document, replace_document

pytestmark = pytest.mark.django_db

ASKED, AGAIN = "When was the mill built?", "The mill was built when?"


@pytest.fixture
def document(shelve):
    return shelve(
        {"mill.md": "The mill was built in 1822. The mill has a red door. The mill was built again in 1901."}
    )["mill.md"]


@pytest.fixture
def first(document, ask, model):
    model.reply = "The mill was built in 1822. Dragons guard it."
    return ask(ASKED)


def test_only_supported_sentences_are_kept_and_a_later_answer_builds_on_them(first, ask, owner, model, signed_in):
    conclusion = owner.conclusions.get()
    assert (conclusion.question, conclusion.text) == (ASKED, "The mill was built in 1822.")
    again = ask(AGAIN)
    assert again.builds_on == conclusion and again.citations.get().quote == conclusion.facts.get().quote
    assert "Building on what we found on" in signed_in(owner).get(again.conversation.get_absolute_url()).text
    assert ask("What colour is the mill door?").builds_on is None


@pytest.mark.parametrize(
    "spoil",
    [
        delete_document,
        lambda document: replace_document(document, "mill.md", ContentFile(b"The mill was built in 1822. Yes.")),
        lambda document: restrict_collection(document.collection, []),
    ],
    ids=["deleted", "changed", "closed"],
)
def test_it_goes_stale_with_its_source(first, document, ask, work_off, owner, signed_in, spoil):
    spoil(document)
    work_off()
    assert "1822" not in signed_in(owner).get("/conclusions/").text
    assert ask(AGAIN).builds_on is None


def test_a_correction_is_kept_and_used_next_time(first, ask, model, work_off):
    rate(first.message, -1, "I meant the second one, of 1901")
    work_off()
    assert ask(AGAIN).builds_on.correction in model.prompts[-1]


def test_sharing_reaches_only_members_who_can_read_the_sources(first, document, owner, outsider, api):
    def seen():
        return len(api(outsider).get("/conclusions").json()["results"])

    (group := Group.objects.create(name="Class")).user_set.add(owner, outsider)
    assert seen() == 0
    share(owner.conclusions.get(), [group.pk])
    assert seen() == 1
    restrict_collection(document.collection, [])
    assert seen() == 0


def test_forgetting_everything_covers_them(first, owner):
    assert owner.conclusions.exists()
    forget_everything(owner)
    assert not owner.conclusions.exists()


def test_a_temporary_chat_neither_keeps_nor_uses_one(first, ask, owner):
    assert ask(AGAIN, temporary=True).builds_on is None and owner.conclusions.count() == 1


def test_a_question_with_another_number_does_not_build_on_it(document, ask, model):
    model.reply = "The mill was built in 1822."
    question = "Was the mill with the red door built in {}?"
    ask(question.format(1822))
    assert ask(question.format(1822)).builds_on and not ask(question.format(1901)).builds_on


def test_a_chat_that_leaves_out_its_source_does_not_build_on_it(first, shelve, ask):
    other = shelve({"eels.md": "Eels swim far."}, "Fish")["eels.md"]
    again = ask(AGAIN, collection_ids=[other.collection_id])
    assert again.builds_on is None and not again.citations.exists()
