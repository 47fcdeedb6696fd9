import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from common.errors import Refused
from common.fair_queues import run_next
from companion.chat import sending
from companion.chat.conversations import delete_conversation, start_conversation
from companion.chat.models import Message, Reply
from inference.errors import ModelError
from memory.commands import CommandResult
from memory.models import Indexing, Reach
from memory.privacy.screening import Finding
from rag.models import Document

pytestmark = pytest.mark.django_db


def shown(conversation):
    return list(conversation.messages.filter(shown=True).order_by("pk").values_list("content", flat=True))


def test_a_turn_makes_one_model_call_and_sees_the_turns_before(ask, model):
    model.reply = "Seven."
    first = ask("Pick a number")
    ask("Double it", first.conversation)
    assert [m.content for m in model.requests[-1].messages][1:] == ["Pick a number", "Seven.", "Double it"]
    assert len(model.requests) == 2 and first.conversation.title == "Pick a number"


def test_a_resend_is_harmless(owner):
    conversation = start_conversation(owner)
    assert sending.send(conversation, "Hi", client_id="a") == sending.send(conversation, "Hi", client_id="a")
    assert conversation.messages.count() == 2


def test_a_resend_is_not_refused_for_what_has_changed_since(owner, shelve):
    document = shelve({"mill.md": "The mill was built in 1822."})["mill.md"]
    conversation, picked = start_conversation(owner), [document.pk]
    reply = sending.send(conversation, "When?", client_id="a", picked=picked)
    document.delete()
    assert sending.send(conversation, "When?", client_id="a", picked=picked) == reply


def test_a_command_to_memory_is_reported_even_where_the_rest_is_not_answered(owner, ask, monkeypatch):
    result = CommandResult("Memory is switched off.")
    monkeypatch.setattr("companion.replies.remembering.run_command", lambda *_, **__: result)
    reply = ask("Remember that I row, and read this.", files=[ContentFile(b"%PDF-1.4 broken", "notes.pdf")])
    assert "notes.pdf" in reply.error and reply.message.content == result.words


@pytest.mark.parametrize(
    ("text", "cause"), [(" \x00", "empty"), ("x" * 100_001, "100,000"), ("word " * 9000, "Shorten")]
)
def test_a_bad_message_is_refused_with_its_cause(owner, text, cause):
    with pytest.raises(Refused, match=cause):
        sending.send(start_conversation(owner), text)
    assert not Message.objects.exists()


def test_nul_and_broken_surrogates_are_cleaned_from_messages_and_model_output(ask, model):
    model.reply = ["a\x00b", "\ud800c"]
    assert shown(ask("x\x00y\udfff").conversation) == ["xy", "abc"]


def test_a_failure_keeps_the_partial_reply_and_offers_retry(ask, model, owner, signed_in):
    model.reply = ["Half a", ModelError("The line dropped.", permanent=True)]
    reply = ask("Go")
    assert (reply.status, reply.message.content) == ("failed", "Half a")
    page = signed_in(owner).get(reply.conversation.get_absolute_url()).text
    assert "The line dropped." in page and "Retry" in page


def test_stop_keeps_what_was_written(owner, work_off, model):
    reply = sending.send(conversation := start_conversation(owner), "Go")
    Reply.objects.filter(pk=reply.pk).update(draft="So far")
    sending.stop(conversation)
    work_off()
    assert shown(conversation) == ["Go", "So far"] and not model.requests


def test_versions_can_be_moved_between_and_an_abandoned_one_teaches_nothing(ask, owner, work_off):
    conversation = ask("I live in Lyon.").conversation
    original = conversation.messages.earliest("pk")
    sending.edit(original, "I play the oboe.")
    work_off()
    assert [m.text for m in owner.memories.all()] == ["I play the oboe."]
    sending.switch_version(original)
    work_off()
    assert shown(conversation) == ["I live in Lyon.", "All right."]
    assert [m.text for m in owner.memories.all()] == ["I live in Lyon."]


def test_regenerating_hides_the_old_reply_from_the_model(ask, model, work_off):
    model.reply = "Old."
    reply = ask("Go")
    model.reply = "New."
    sending.regenerate(reply.message)
    work_off()
    assert shown(reply.conversation) == ["Go", "New."] and "Old." not in model.prompts[-1]


def test_a_short_attachment_goes_whole_and_only_to_its_owner(ask, model, admin, signed_in):
    lines = [f"Clause {number} concerns topic{number}." for number in range(12)]
    reply = ask("Is anything odd in this file?", files=[ContentFile("\n\n".join(lines).encode(), "lease.txt")])
    assert all(line in model.prompts[-1] for line in lines)
    assert signed_in(admin).get(f"/library/documents/{Document.objects.get().pk}/download/").status_code == 404
    delete_conversation(reply.conversation, forget_learned=False)
    assert not Document.objects.exists()


def test_the_system_message_and_latest_turns_fit_whatever_memory_holds(ask, owner, model):
    from inference.chat import estimate_tokens
    from memory.editing import add_memory

    for number in range(60):
        add_memory(owner, f"Keeps notebook {number} " + "very " * 30, pinned=True)
    model.reply = "words " * 150
    conversation = start_conversation(owner)
    for number in range(14):
        ask(f"Question {number} about notebooks?", conversation)
    messages = model.requests[-1].messages
    assert messages[0].role == "system" and "Question 12" in model.prompts[-1]
    assert estimate_tokens(model.prompts[-1]) + model.requests[-1].max_tokens <= model.context_tokens


def test_in_a_crowd_learning_waits_for_the_sweep(owner, known, work_off, monkeypatch):
    monkeypatch.setattr("companion.replies.outcome.is_crowded", lambda: True)
    sending.send(start_conversation(owner), "I live in Bern.")
    for queue in ("replies", "distill", "distill"):
        run_next(queue)
    assert Reply.objects.get().status == "ready" and known() == []
    work_off()
    assert known() == ["I live in Bern."]


def test_in_a_crowd_messages_get_their_vectors_later(owner, work_off, monkeypatch, django_capture_on_commit_callbacks):
    monkeypatch.setattr("common.crowds._crowded_until", float("inf"))
    sending.send(start_conversation(owner), "Tell me about the river Aare.")
    for queue in ("replies", "distill", "distill"):
        with django_capture_on_commit_callbacks(execute=True):
            run_next(queue)
    assert Indexing.objects.get().heartbeat_at > timezone.now()
    assert owner.utterances.filter(vector=None).exclude(open_text="").count() == 2
    work_off()
    assert not owner.utterances.filter(vector=None).exists()


def test_few_queries_come_before_the_model_is_asked(owner, model, work_off):
    """In a crowd, everybody waits for every one of them."""
    conversation = start_conversation(owner)
    with CaptureQueriesContext(connection) as made:
        model.reply = lambda _request: str(len(made))
        sending.send(conversation, "Good morning to you.")
        run_next("replies")
    assert int(shown(conversation)[-1]) <= 30
    assert len(made) <= 72


def test_a_message_that_got_no_reply_is_screened_before_a_later_turn_reads_it(owner, model, work_off, monkeypatch):
    def findings(texts, _background):
        return [Finding(secret="Zorblax" in text, private=[]) for text in texts]

    monkeypatch.setattr("memory.privacy.screening._findings", findings)
    conversation = start_conversation(owner)
    sending.send(conversation, "The code that unlocks my phone is the name of my first cat, Zorblax")
    sending.stop(conversation)
    sending.send(conversation, "Good morning to you.")
    run_next("replies")
    assert "Good morning" in model.prompts[-1] and "Zorblax" not in model.prompts[-1]


def test_a_reply_goes_nowhere_until_its_question_is_screened(owner, model, work_off):
    model.reply = lambda _request: str(owner.utterances.get(role="assistant").reach)
    sending.send(conversation := start_conversation(owner), "Good morning to you.")
    run_next("replies")
    assert int(shown(conversation)[-1]) == Reach.NOWHERE
    assert owner.utterances.get(role="assistant").reach == Reach.OPEN


def test_with_nothing_to_read_the_model_is_still_told_the_language(owner, model, work_off):
    sending.send(start_conversation(owner), "Heute bin ich mit dem Fahrrad zur Schule gefahren.")
    run_next("replies")
    assert model.prompts[-1].endswith("(Reply in German.)")
