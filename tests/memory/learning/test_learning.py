from datetime import date

import pytest

from inference.encoders import Judgement
from inference.errors import ModelError
from memory.editing import add_memory, update_memory
from memory.learning.requesting import is_distilled, request_distillation
from memory.models import Distillation

pytestmark = pytest.mark.django_db


def test_a_message_with_nothing_in_it_costs_no_model_call(ask, learner):
    for message in ("thanks!", "what is the boiling point of ethanol", "can you explain that again"):
        ask(message)
    assert learner.requests == []


def test_a_note_rests_on_its_own_clause(say, owner, learner):
    learner.answers = {"facts": ["I live in Cork.", "I play the harp."]}
    say("btw i live in cork, and i play the harp. whats a fjord")
    assert list(owner.memories.order_by("pk").values_list("quote", flat=True)) == [
        "btw i live in cork",
        "and i play the harp",
    ]


@pytest.mark.parametrize("notes", [["I live in Perth."], ["I live in Cork with 3 dogs."], "I live in Cork.", [7], None])
def test_what_the_message_does_not_hold_is_dropped(say, known, learner, notes):
    learner.answers = {"facts": notes}
    say("I live in Cork.")
    assert known() == []


def test_while_the_model_is_down_learning_waits(say, known, learner, work_off):
    answer, learner.structured = learner.structured, ModelError("Away.")
    chat = say("I live in Cork.")
    assert known() == [] and not is_distilled(chat.pk)
    learner.structured = answer
    work_off()
    assert known() == ["I live in Cork."] and is_distilled(chat.pk)


def test_a_lasting_failure_names_its_cause_and_loses_nothing(say, owner, learner):
    learner.structured = ModelError("The key was refused.", permanent=True)
    say("I live in Cork.")
    assert Distillation.objects.get().error == "The key was refused." and not owner.utterances.get().distilled


def test_a_repeat_in_other_words_merges(say, owner, learner):
    say("I teach maths.")
    learner.answers = {"relation": "same"}
    say("I am a maths teacher.")
    assert list(owner.memories.values_list("text", "repeats")) == [("I teach maths.", 1)]


def test_a_note_replaces_none_that_it_has_no_bearing_on(say, known, learner, entailment):
    say("I have a cat called Miso.")
    learner.answers = {"relation": "replaces"}
    entailment.judge = lambda pairs, background: [Judgement(0, 0)]
    say("I have a cat with white paws.")
    assert sorted(known()) == ["I have a cat called Miso.", "I have a cat with white paws."]


def test_a_note_may_replace_one_that_has_more_detail(say, known, learner, entailment):
    say("I have a cat called Miso.")
    learner.answers = {"relation": "replaces"}
    entailment.judge = lambda pairs, background: [Judgement(0, 0 if "Miso" in claim else 0.9) for _, claim in pairs]
    say("I have a cat no longer.")
    assert known() == ["I have a cat no longer."]


def test_a_change_supersedes_whichever_is_read_first(say, known):
    say("I live in Cork.", on="2022-01-01")
    say("I live in Derry.", on="2024-01-01")
    say("I live in Ennis.", on="2023-01-01")
    assert known() == ["I live in Derry."] and known("superseded") == ["I live in Cork.", "I live in Ennis."]


def test_a_change_keeps_the_old_notes_pin_and_protection(say, owner):
    add_memory(owner, "I live in Cork.", pinned=True, local_only=True)
    say("I live in Derry.")
    new = owner.memories.active().get()
    assert (new.text, new.pinned, new.local_only) == ("I live in Derry.", True, True)


@pytest.mark.parametrize(
    ("reworded", "stored"),
    [
        ("I have a Latin exam on DATE.", "I have a Latin exam on 7 May 2091."),
        ("I have a Latin exam on 8 May 2091.", "I have a Latin exam (7 May 2091)."),
    ],
)
def test_the_date_is_the_librarys_and_never_the_models(say, owner, learner, reworded, stored):
    learner.answers = {"when": "tomorrow", "sentence": reworded}
    say("I have a Latin exam tomorrow.", on="2091-05-06")
    memory = owner.memories.get()
    assert (memory.text, memory.happens_on, memory.expires_at.date()) == (stored, date(2091, 5, 7), date(2091, 5, 21))


def test_a_private_matter_stays_private_however_the_model_words_it(say, known, learner):
    learner.answers = {"facts": ["I have lived with it for years."], "topic": "health"}
    say("I was diagnosed with diabetes and I have lived with it for years.")
    assert known() == [] and known("pending") == ["I have lived with it for years."]


def test_a_secret_in_everyday_words_is_in_no_table_but_the_transcript(ask, tables_holding, model, learner):
    model.reply = "So it is marzipanlantern."
    chat = ask("my wifi password is marzipanlantern").conversation
    model.reply = "All right."
    ask("Go on", chat)
    assert tables_holding("marzipan") == ["chat_message"]
    assert "marzipan" not in model.prompts[-1] + str(learner.prompts)


def test_what_stands_beside_a_password_is_still_learned(say, known):
    say("My password is Blue7!pqr92, and I live in Cork.")
    assert known() == ["I live in Cork."]


def test_a_remote_model_is_not_given_the_message_of_a_local_only_memory_to_learn_from(say, owner, learner, work_off):
    chat = say("I volunteer at Lighthouse Shelter.")
    update_memory(owner, owner.memories.get().pk, local_only=True)
    owner.utterances.update(distilled=False)
    learner.remote, learner.requests = True, []
    request_distillation(owner, chat.pk, whole=True)
    work_off()
    assert "Lighthouse" not in str(learner.prompts)


@pytest.mark.parametrize("remote", [False, True])
def test_only_a_local_model_compares_a_new_note_with_a_local_only_one(say, owner, learner, known, remote):
    add_memory(owner, "I live in Cork.", local_only=True)
    learner.remote = remote
    say("I live in Derry.")
    assert "I live in Derry." in known() and ("Cork" in str(learner.prompts)) != remote
