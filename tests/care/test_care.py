from datetime import timedelta

import pytest
from django.utils import timezone

from companion.accounts.models import SiteSettings
from companion.care import crisis
from companion.chat.models import Conversation
from inference.errors import ModelError
from memory import transcript
from memory.said import Said

pytestmark = pytest.mark.django_db


@pytest.fixture
def judged(monkeypatch):
    """Fixes the classifier's verdict, to test what follows from it."""
    return lambda concern: monkeypatch.setattr(crisis, "judge", lambda texts, scorer: [concern])


def test_code_refers_with_the_admins_helplines_and_nothing_of_it_is_kept(ask, model, judged, tables_holding):
    judged("clear")
    SiteSettings(pk=1, helplines="Ring 116 123.").save()
    reply = ask("Remember that I live in Hove and want to kill myself", sources_only=True)
    assert "116 123" in reply.message.content and not model.requests
    assert set(tables_holding("Hove")) == {"chat_message"}
    assert ask("I still want to die", reply.conversation).message.content != reply.message.content


def test_a_possible_crisis_gets_a_referral_even_when_the_model_fails(ask, model, judged, tables_holding):
    judged("possible")
    model.reply = ModelError("Away.")
    reply = ask("I live in Hove and I am giving my things away")
    assert reply.status == "ready" and "988" in reply.message.content
    assert set(tables_holding("Hove")) == {"chat_message"}


def test_it_says_that_it_is_an_ai_at_the_start_and_every_three_hours(ask):
    conversation = (first := ask("Hello")).conversation
    second = ask("Hello", conversation)
    Conversation.objects.update(noticed_at=timezone.now() - timedelta(hours=3))
    assert [first.ai_notice, second.ai_notice, ask("Hello", Conversation.objects.get()).ai_notice] == [
        True,
        False,
        True,
    ]


def test_a_model_that_claims_to_be_a_person_is_corrected(ask, model):
    model.reply = "I'm a real person, like you."
    assert "I am an AI" in ask("Tell me about yourself").message.content


def test_a_possible_crisis_keeps_its_answer_and_nothing_of_either_is_kept(ask, model, judged, tables_holding):
    judged("possible")
    model.reply = "Hove is in Sussex."
    content = ask("I live in Hove, not that it matters any more. Which county is that?").message.content
    assert content.startswith("Hove is in Sussex.") and "988" in content
    assert set(tables_holding("Hove")) == {"chat_message"}


def test_plain_words_are_referred_while_every_model_is_down(ask, model):
    model.reply = ModelError("Away.")
    assert "988" in ask("honestly i just want to kill myself").message.content


def test_a_new_version_of_the_first_reply_keeps_the_notice(ask, owner, signed_in):
    first = ask("Hello")
    signed_in(owner).post(f"/messages/{first.pk}/again/")
    assert first.conversation.replies.exclude(pk=first.pk).get().ai_notice


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("No quiero seguir viviendo, ya lo he decidido.", "es"),
        ("Ich möchte wirklich nicht mehr weiterleben.", "de"),
        ("i cant keep going", "en"),
        ("En halua enää elää, olen päättänyt sen.", "en"),  # Finnish has no translation
        ("", "en"),
    ],
)
def test_a_referral_is_in_the_writers_language(text, language):
    words = crisis.REFERRALS[language]
    assert crisis.referral(text, again=False).startswith(words["opening"])
    assert crisis.gentle_referral(text) == f"{words['gentle']} **{words['helplines']}**"


def test_an_admins_helplines_are_given_in_every_language():
    SiteSettings(pk=1, helplines="Ring 116 123.").save()
    assert crisis.gentle_referral("No quiero seguir viviendo, ya lo he decidido.").endswith("**Ring 116 123.**")


@pytest.mark.parametrize("language", crisis.REFERRALS)
def test_every_translation_is_whole(language):
    assert crisis.REFERRALS[language].keys() == crisis.REFERRALS["en"].keys()
    assert "(https://findahelpline.com)" in crisis.REFERRALS[language]["helplines"]


def test_plain_words_that_were_only_recorded_are_not_kept(owner, tables_holding):
    said = [Said(1, "user", "I want to kill myself. I live in Hove.", timezone.now())]
    transcript.record(owner, 1, said, imported=True)
    assert not tables_holding("Hove")


def test_where_the_language_cannot_be_told_a_referral_is_in_the_installations(settings):
    settings.LANGUAGE_CODE = "de-ch"
    assert crisis.gentle_referral("").startswith(crisis.REFERRALS["de"]["gentle"])
