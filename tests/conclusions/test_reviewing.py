from importlib import import_module

import pytest
from django.db import connection

from companion.chat.conversations import import_transcript
from companion.chat.models import Message
from companion.conclusions.models import Conclusion
from companion.conclusions.reviewing import review_waiting
from companion.conclusions.using import earlier_conclusions
from inference.errors import ModelError
from memory.recall.querying import Query
from rag.documents import delete_document
from search.terms import terms

pytestmark = pytest.mark.django_db

QUESTION, SOURCE = "What does the sluice do?", "The sluice lowers the pond at night."
TRUE, FALSE = "At night the sluice lowers the pond.", "At night the sluice raises the pond."


@pytest.fixture
def document(shelve):
    return shelve({"pond.md": SOURCE})["pond.md"]


@pytest.fixture
def upgraded(owner, document):
    """upgraded(text) stores a conclusion as the first release did, and migrates it."""

    def store(text, **fields):
        answer = import_transcript(owner, [Message(role="assistant", content=text)]).messages.get()
        conclusion = Conclusion.objects.create(
            user=owner, answer=answer, status="ready", question=QUESTION, terms=terms(QUESTION), text=text, **fields
        )
        conclusion.facts.create(document=document, passage=document.passages.get(), quote=SOURCE)
        migration = import_module("companion.conclusions.migrations.0003_judge_again").Migration
        with connection.cursor() as cursor:
            cursor.execute(migration.operations[-1].sql)

    return store


def state():
    return Conclusion.objects.values_list("stale", "text").get()


def test_a_stored_conclusion_is_not_used_until_it_is_judged_and_keeps_only_what_follows(upgraded, owner):
    upgraded(f"{TRUE} {FALSE} Otters dug it.")
    assert not earlier_conclusions(owner, Query(owner.pk, QUESTION))
    review_waiting()
    assert state() == ("", TRUE) and earlier_conclusions(owner, Query(owner.pk, QUESTION))


def test_one_that_does_not_follow_is_marked_and_never_used(upgraded, owner, signed_in):
    upgraded(FALSE)
    review_waiting()
    assert state() == ("unsupported", FALSE) and not earlier_conclusions(owner, Query(owner.pk, QUESTION))
    assert "Its sources do not support it" in signed_in(owner).get("/conclusions/").text


def test_it_waits_while_the_model_is_away(upgraded, entailment):
    upgraded(TRUE)
    entailment.error = ModelError("Away.")
    review_waiting()
    assert state() == ("unchecked", TRUE)
    entailment.error = None
    review_waiting()
    assert state() == ("", TRUE)


def test_a_persons_own_verdict_stands(upgraded):
    upgraded(TRUE, stale="wrong")
    review_waiting()
    assert state() == ("wrong", TRUE)


def test_deleting_the_source_reaches_one_that_is_waiting(upgraded, document):
    upgraded(TRUE)
    delete_document(document)
    review_waiting()
    assert state() == ("changed", "")


def test_a_wrong_answer_leaves_no_conclusion(document, ask, model, owner):
    model.reply = FALSE
    ask(QUESTION)
    assert not owner.conclusions.exists()
