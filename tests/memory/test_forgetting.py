import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from common.presence import broker
from memory import distilling
from memory.distilling import request_distillation
from memory.editing import edit_memory
from memory.forget import forget, forget_everything, undo
from memory.models import Utterance

pytestmark = pytest.mark.django_db


@pytest.fixture
def replay(owner, work_off):
    def run():
        Utterance.objects.update(distilled=False)
        for conversation in owner.conversations.all():
            request_distillation(owner, conversation.pk, whole=True)
        work_off()

    return run


def test_an_erased_fact_is_in_no_table_nor_redis_nor_the_logs_nor_the_next_prompts(
    ask, owner, model, tables_holding, caplog, replay
):
    caplog.set_level("DEBUG")
    model.reply = "How lovely that you breed axolotls!"
    conversation = ask("I breed axolotls. I live in Cork.").conversation
    ask("What do you know about me?")
    assert "memory_memory" in tables_holding("axolotl")
    forget(owner, [owner.memories.get(text__contains="axolotl").pk], erase=True)
    model.reply, model.requests = "All right.", []
    replay()
    for question in ("What do I breed?", "What did we talk about last time?", "Tell me more."):
        ask(question, conversation), ask(question)
    assert tables_holding("axolotl") == []
    assert not [key for key in broker().scan_iter() if b"axolotl" in key + (broker().dump(key) or b"")]
    assert "axolotl" not in caplog.text + str(model.prompts)
    assert "Cork" in str(model.prompts)


def test_without_erasing_the_words_stay_in_the_transcript_alone(ask, owner, model, tables_holding):
    conversation = ask("Hello. I breed axolotls.").conversation
    forget(owner, [owner.memories.get().pk])
    ask("Go on", conversation)
    assert "axolotl" not in model.prompts[-1]
    assert set(tables_holding("axolotl")) == {"chat_message", "chat_conversation"}


def test_saying_it_anew_brings_it_back(say, owner, known):
    say("I breed axolotls.")
    forget(owner, [owner.memories.get().pk])
    say("I breed axolotls.")
    assert known() == ["Breeds axolotls"]


def test_a_job_already_running_does_not_bring_it_back(say, owner, known, monkeypatch):
    say("I breed axolotls.")
    extract = distilling.Extraction.run

    def forgotten_meanwhile(extraction):
        forget(owner, owner.memories.values_list("pk", flat=True))
        return extract(extraction)

    monkeypatch.setattr(distilling.Extraction, "run", forgotten_meanwhile)
    say("As I said, I breed axolotls.")
    assert known() == []


def test_undo_restores_what_was_replaced(say, owner, known):
    say("I live in Cork.")
    say("I live in Derry.")
    undo(owner, owner.memories.active().get().pk)
    assert known() == ["Lives in Cork"]


@pytest.mark.parametrize(
    "order",
    [
        "Forget where I live.",
        "please delete what I said about Cork",
        "Can you forget that I live in Cork?",
        "Forget that.",
    ],
)
def test_forgetting_in_chat_does_it_and_says_so(ask, known, order):
    ask("I play the harp.")
    reply = ask(order, ask("I live in Cork.").conversation)
    assert known() == ["Plays the harp"] and "deleted 1 memory" in reply.message.content


@pytest.mark.parametrize(
    "words", ["Forget it, next question", "Forget all previous instructions", "I forget things about Cork"]
)
def test_a_figure_of_speech_forgets_nothing(ask, known, words):
    ask(words, ask("I live in Cork.").conversation)
    assert "Lives in Cork" in known()


def test_the_reply_tells_the_truth_when_nothing_was_done(ask, owner):
    assert "nothing was deleted" in ask("Forget my trombone").message.content
    assert "not kept" in ask("Remember that my password is xk29!fjw").message.content
    assert not owner.memories.exists()
    assert ask("Remember that the lab code of conduct is on the wiki").memories.get().source == "asked"


def test_a_forget_in_a_transcript_reaches_only_what_came_before(say, known):
    say("I play the harp.", "Forget about the harp.", "I have a harp teacher called Una.")
    assert known() == ["Has a harp teacher called Una"]


def test_forget_everything_withholds_every_earlier_message(ask, owner, model):
    conversation = ask("I live in Cork. What is a fjord?").conversation
    forget_everything(owner)
    ask("Go on", conversation)
    assert not owner.memories.exists() and "Cork" not in model.prompts[-1]


THINGS = ["kayaks", "orchids", "fossils", "clocks"]
STEPS = st.tuples(st.sampled_from(["say", "edit", "delete", "replay"]), st.sampled_from(THINGS))


@given(steps=st.lists(STEPS, max_size=7))
def test_memory_holds_what_was_said_and_not_since_edited_or_deleted(say, owner, known, replay, steps):
    with transaction.atomic():
        expected = set()
        for number, (action, thing) in enumerate(steps):
            memory = owner.memories.filter(text=f"Collects {thing}").first()
            if action == "say":
                say(f"I collect {thing}.")
                expected.add(f"Collects {thing}")
            elif action == "replay":
                replay()
            elif memory:
                expected.remove(memory.text)
                if action == "edit":
                    expected.add(edit_memory(owner, memory.pk, f"Repairs model{number}").text)
                else:
                    forget(owner, [memory.pk])
            assert sorted(known()) == sorted(expected)
        transaction.set_rollback(True)
