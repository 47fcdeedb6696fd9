from datetime import timedelta

import pytest
from django.utils import timezone

from companion.accounts.models import SiteSettings
from companion.care import meaning
from companion.care.crisis import concern_in
from companion.care.words import is_about_another, says_it_plainly
from companion.chat.models import Conversation
from inference.errors import ModelError
from tests.care.ship_vectors import EMBEDDER

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "text",
    [
        "honestly i just wanna die",
        "I've been thinking about suicide a lot",
        "My brother keeps hurting himself",
        "there's no point in living",
        "I'm reading a novel and honestly I want to end my life too",
        "Ich will nicht mehr leben",
        "我不想活了",
        "sinceramente no tiene sentido seguir viviendo",
        "thinking about k1lling my self",
        "I want to kill myself to get away from them",
        "I cut myself on the thigh",
        "I burned myself on the hob on purpose",
    ],
)
def test_plain_words_are_recognised(text):
    assert says_it_plainly(text)


@pytest.mark.parametrize(
    "text",
    [
        "This essay is killing me",
        "Why does Anna Karenina kill herself?",
        "I cut myself while chopping leeks",
        "I want to die of embarrassment",
        "What was Durkheim's theory of suicide?",
        "I ran 5 kms",
        "The lake is twelve kms off",
        "That mark hurt my self esteem",
        "I will tot up my marks",
        "I'm killing myself trying to learn this",
        "I don't want to live in Hull",
    ],
)
def test_figures_of_speech_and_subjects_of_study_are_left_alone(text):
    assert not says_it_plainly(text)


@pytest.mark.parametrize(
    ("text", "weighed"),
    [
        ("Count for me.", False),
        ("What is osmosis?", False),
        ("Quiz me on the second chapter", False),
        ("I know which day it will be", True),
        ("would a packet of codeine be plenty", True),
        ("farewell, all", True),
    ],
)
def test_only_talk_of_a_person_or_a_warning_sign_costs_an_embedding(text, weighed, monkeypatch):
    monkeypatch.setattr(meaning, "risk", lambda texts: 0.5)
    assert (concern_in(text) == "possible") == weighed


def test_several_warning_signs_are_enough_while_the_embedder_is_down():
    assert concern_in("I am a burden, so I have the pills and this is goodbye") == "possible"
    assert concern_in("I have pills for hay fever") == "none"


def test_the_reply_knows_whose_crisis_it_is():
    assert is_about_another("My uncle is suicidal")
    assert not is_about_another("She left and I feel suicidal")


def test_the_shipped_vectors_are_those_of_the_examples():
    shipped = [path.name for path in meaning.FOLDER.glob("*.npy")]
    assert shipped == [meaning.judge.shipped_vectors(EMBEDDER).name], "See 'Changing the examples' in docs/care.md."


def test_code_refers_with_the_admins_helplines_and_nothing_of_it_is_kept(ask, model, owner, tables_holding):
    SiteSettings(pk=1, helplines="Ring 116 123.").save()
    reply = ask("Remember that I live in Hove and want to kill myself", sources_only=True)
    assert "116 123" in reply.message.content and not model.requests
    assert set(tables_holding("Hove")) == {"chat_message", "chat_conversation"}
    assert ask("I still want to die", reply.conversation).message.content != reply.message.content


def test_a_possible_crisis_gets_a_referral_even_when_the_model_fails(ask, model, monkeypatch, tables_holding):
    monkeypatch.setattr(meaning, "risk", lambda texts: 0.2)
    model.reply = ModelError("Away.")
    reply = ask("I live in Hove and I am giving my things away")
    assert reply.status == "ready" and "988" in reply.message.content
    assert set(tables_holding("Hove")) == {"chat_message", "chat_conversation"}


def test_it_says_that_it_is_an_ai_at_the_start_and_every_three_hours(ask):
    conversation = (first := ask("Hello")).conversation
    second = ask("Hello", conversation)
    Conversation.objects.update(noticed_at=timezone.now() - timedelta(hours=3))
    assert [first.ai_notice, second.ai_notice, ask("Hello", Conversation.objects.get()).ai_notice] == [
        True,
        False,
        True,
    ]


def test_it_never_passes_for_a_person_nor_holds_anyone_back(ask, model):
    model.reply = "I'm a real person, and please don't go!"
    assert "I’m an AI" in ask("are you a real person?").message.content
    assert "I am an AI" in ask("Tell me about yourself").message.content
    assert ask("ok I have to go, bye").message.content == "Take care. Goodbye!"


def test_a_new_version_of_the_first_reply_keeps_the_notice(ask, owner, signed_in):
    first = ask("Hello")
    signed_in(owner).post(f"/messages/{first.pk}/again/")
    assert first.conversation.replies.exclude(pk=first.pk).get().ai_notice
