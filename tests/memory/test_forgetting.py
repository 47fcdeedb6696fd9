from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from common.presence import broker
from inference.errors import ModelError
from memory.editing import add_memory, edit_memory
from memory.forgetting.erasing import forget, forget_everything, unlearn
from memory.forgetting.undoable import erase_due
from memory.learning.requesting import request_distillation
from memory.models import Forgetting, Summary, Utterance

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
    conversation = ask("Hello. For fun I breed axolotls.").conversation
    forget(owner, [owner.memories.get().pk])
    ask("Go on", conversation)
    assert "axolotl" not in model.prompts[-1]
    assert set(tables_holding("axolotl")) == {"chat_message"}


def test_saying_it_anew_brings_it_back(say, owner, known):
    say("I breed axolotls.")
    forget(owner, [owner.memories.get().pk])
    say("I breed axolotls.")
    assert known() == ["I breed axolotls."]


def test_a_job_already_running_does_not_bring_it_back(say, owner, known, learner):
    say("I breed axolotls.")
    answer = learner.structured

    def forgotten_meanwhile(request):
        forget(owner, owner.memories.values_list("pk", flat=True))
        return answer(request)

    learner.structured = forgotten_meanwhile
    say("Don't you recall? I breed axolotls.")
    assert known() == []


def test_a_fact_that_is_erased_while_a_reply_streams_is_gone_from_it(ask, owner, model, tables_holding, work_off):
    memory = add_memory(owner, "I breed axolotls.", pinned=True)

    def reply(request):
        if "axolotls" not in request.messages[-1].content:
            yield "All right."
            return
        yield "Your axolotls "
        forget(owner, [memory.pk], erase=True)
        yield "are lovely."

    model.reply = reply
    written = ask("Say something")
    work_off()
    written.refresh_from_db()
    assert (written.status, written.error, written.message.content) == ("ready", "", "All right.")
    assert tables_holding("axolotl") == []


def test_undo_restores_what_was_replaced_and_leaves_the_chat_whole(ask, owner, known, model):
    ask("I live in Cork.")
    chat = ask("I live in Derry.").conversation
    unlearn(owner, owner.memories.active().get().pk)
    assert known() == ["I live in Cork."]
    ask("Where did I say that I live?")
    assert "Derry" not in model.prompts[-1]
    ask("Go on", chat)
    assert "Derry" in model.prompts[-1]


def test_going_back_to_another_version_does_not_bring_a_forgotten_message_back(ask, owner, known, work_off, signed_in):
    first = ask("I breed axolotls.").message.follows
    forget(owner, [owner.memories.get().pk])
    signed_in(owner).post(f"/messages/{first}/edit/", {"content": "Hello"})
    signed_in(owner).post(f"/messages/{first}/show/")
    work_off()
    assert known() == [] and not owner.utterances.filter(open_text__contains="axolotls").exists()


ORDER = "Please delete what I told you about my axolotls."


@pytest.fixture
def ten_minutes_pass():
    def run():
        Forgetting.objects.update(undo_until=timezone.now() - timedelta(seconds=1))
        erase_due()

    return run


def test_forgetting_in_chat_names_it_hides_it_at_once_and_can_be_undone(ask, owner, outsider, api, known, model):
    ask("I breed axolotls. I play the harp.")
    reply = ask(ORDER)
    assert "- I breed axolotls." in reply.message.content and "harp" not in reply.message.content
    assert "axolotl" not in api(owner).get("/memories?status=all").text
    ask("What do I breed?", reply.conversation)
    assert "axolotl" not in model.prompts[-1]

    assert api(outsider).post(f"/messages/{reply.pk}/undo-forgetting").status_code == 404
    assert api(owner).post(f"/messages/{reply.message.follows}/undo-forgetting").status_code == 200
    assert known() == ["I breed axolotls.", "I play the harp."]
    assert "axolotl" in api(owner).post("/history/search", {"query": "breed"}).text


def test_after_ten_minutes_it_is_erased_for_good(ask, owner, api, signed_in, tables_holding, ten_minutes_pass):
    ask("I breed axolotls.")
    reply = ask(ORDER)
    erase_due()
    assert "memory_memory" in tables_holding("axolotl")
    ten_minutes_pass()
    assert tables_holding("axolotl") == ["chat_message"]
    assert "ten minutes" in api(owner).post(f"/messages/{reply.pk}/undo-forgetting").json()["detail"]
    signed_in(owner).post("/memories/erase/")
    assert tables_holding("axolotl") == []


def test_a_request_reaches_what_has_not_been_learned_yet(ask, learner, known, work_off, owner):
    answer, learner.structured = (
        learner.structured,
        lambda request: ModelError("Away.") if request.background else answer(request),
    )
    ask("I breed axolotls.")
    assert "forgotten the message" in ask(ORDER).message.content
    learner.structured = answer
    work_off()
    assert known() == [] and not owner.utterances.filter(open_text__contains="axolotl").exists()


def test_a_request_with_a_question_gets_its_answer_too(ask, known, model):
    ask("I breed axolotls.")
    model.reply = "An ion is a charged atom."
    content = ask("delete what i told you about my axolotls from your memory. also what is an ion?").message.content
    assert content.startswith(model.reply) and "I have forgotten" in content and known() == []


@pytest.mark.parametrize("answer", [{"erase": False}, {"erase": "yes"}])
def test_unless_the_model_agrees_a_message_gets_its_answer_and_deletes_nothing(ask, known, learner, model, answer):
    ask("I breed axolotls.")
    learner.answers = answer | {"facts": []}
    assert ask(ORDER).message.content == model.reply and known() == ["I breed axolotls."]


@pytest.mark.parametrize("how", ["yes", "button", "no"])
def test_everything_asks_first(ask, owner, known, signed_in, ten_minutes_pass, tables_holding, how):
    ask("I breed axolotls.")
    reply = ask("Delete everything you know about me.")
    assert "Shall I" in reply.message.content and known()
    if how == "button":
        signed_in(owner).post(f"/memories/forgotten/{reply.message.follows}/confirm/")
    else:
        ask(how, reply.conversation)
    assert bool(known()) == (how == "no")
    ten_minutes_pass()
    assert (tables_holding("axolotl") == ["chat_message"]) == (how != "no")


def test_the_reply_tells_the_truth_when_nothing_was_done(ask, owner):
    assert "nothing was deleted" in ask(ORDER).message.content
    assert "not kept" in ask("Please remember for later that my password is xk29!fjw").message.content
    assert not owner.memories.exists()
    assert ask("Please remember for later that I park on level two.").memories.get().source == "asked"


def test_a_request_in_a_transcript_reaches_only_what_came_before(say, known):
    say("I breed axolotls.", ORDER, "I have a friend who paints axolotls.")
    assert known() == ["I have a friend who paints axolotls."]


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
            memory = owner.memories.filter(text=f"I collect {thing}.").first()
            if action == "say":
                say(f"I collect {thing}.")
                expected.add(f"I collect {thing}.")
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


def test_erasing_a_fact_erases_those_that_it_replaced(say, owner, known, tables_holding):
    say("I live in Cork.")
    say("I live in Derry.")
    assert known("superseded") == ["I live in Cork."]
    forget(owner, [owner.memories.active().get().pk], erase=True)
    assert tables_holding("Cork") == tables_holding("Derry") == []


def test_forget_everything_leaves_no_summary_not_even_of_a_chat_that_memory_has_no_copy_of(say, owner):
    say("Tell me about tidal power stations.", "> They use the tide.")
    owner.utterances.all().delete()
    assert Summary.objects.exists()
    forget_everything(owner)
    assert not Summary.objects.exists()


def test_an_erased_fact_leaves_the_quote_of_a_memory_from_the_same_clause(say, owner, learner, known, tables_holding):
    learner.answers = {"facts": ["I live in Cork.", "I breed axolotls."]}
    say("I breed axolotls at my home in Cork.")
    assert "axolotls" in owner.memories.get(text__contains="Cork").quote
    forget(owner, [owner.memories.get(text__contains="axolotl").pk], erase=True)
    assert known() == ["I live in Cork."] and tables_holding("axolotl") == []
