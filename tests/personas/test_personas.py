from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from companion.personas.models import Persona
from companion.personas.relationship import picture_of
from memory.editing import update_memory
from memory.forgetting.erasing import forget, forget_everything
from tests.documents import make_picture

pytestmark = pytest.mark.django_db


@pytest.fixture
def tutor():
    return Persona.objects.get(key="tutor")


def test_a_users_persona_has_its_picture_voice_and_collections_and_is_theirs_alone(
    owner, outsider, signed_in, ask, model, shelve
):
    shelve({"a.md": "The ferry leaves at noon."}, "Boats")
    trains = shelve({"b.md": "Trains run hourly."}, "Trains")["b.md"].collection_id
    form = {
        "name": "Pip",
        "voice": "Speak like a guard.",
        "collections": trains,
        "upload": SimpleUploadedFile("a.jpg", make_picture("P", "JPEG")),
    }
    signed_in(owner).post("/personas/new/", form)
    pip = owner.personas.get()
    ask("When does the ferry leave?", persona=pip)
    assert "You are Pip, an AI. Speak like a guard." in model.prompts[0] and "noon" not in model.prompts[0]
    assert [signed_in(user).get(f"/personas/{pip.pk}/picture.png").status_code for user in (owner, outsider)] == [
        200,
        404,
    ]


def test_a_fact_kept_to_one_persona_reaches_no_other_by_any_path(ask, owner, model, tutor):
    ask("I collect meteorites.", persona=tutor)
    update_memory(owner, owner.memories.get().pk, persona_id=tutor.pk)
    model.requests.clear()
    replies = [
        ask(text).message.content
        for text in ("What do I collect?", "What do you know about me?", "What did we talk about last time?")
    ]
    assert "meteorites" not in str(replies + model.prompts)
    ask("What do I collect?", persona=tutor)
    assert "meteorites" in model.prompts[-1]


def test_a_new_chat_picks_up_the_thread_once(say, owner, signed_in, work_off, model):
    say("I have a Latin exam tomorrow.", on=(timezone.now().date() - timedelta(2)).isoformat())
    client, question = signed_in(owner), "How did it go?"
    assert question in client.get("/").text
    client.post("/chats/new/", {"content": "It went fine", "opener": owner.memories.get().pk})
    work_off()
    assert question in model.prompts[-1] and question not in client.get("/").text


def test_mood_shapes_tone_and_themes_are_the_models(ask, owner, model, learner, tutor, idle):
    learner.answers = {"theme": "Trigonometry"}
    ask("stressed about the exam tomorrow, so nervous and overwhelmed by all this revision", persona=tutor)
    idle()
    ask("Hello", persona=tutor)
    assert "reassuring" in model.prompts[-1]
    assert [theme for _chat, theme in picture_of(owner, tutor).themes] == ["Trigonometry"]
    forget_everything(owner)
    assert picture_of(owner, tutor).themes == []


def test_a_correction_of_the_picture_holds(ask, owner, model, tutor, signed_in, idle):
    client = signed_in(owner)
    chat = ask("I keep llamas.", persona=tutor).conversation
    idle()
    client.post(f"/personas/{tutor.pk}/", {"mood": "calm", "note": "I keep llamas, so I rise early"})
    client.post(f"/memories/summaries/{chat.pk}/", {"theme": "Farming", "text": "We spoke of the farm."})
    ask("stressed about the exam tomorrow, so nervous and overwhelmed by all this revision", chat)
    idle()
    picture = picture_of(owner, tutor)
    assert (picture.mood, picture.themes) == ("calm", [(chat.pk, "Farming")])
    forget(owner, owner.memories.values_list("pk", flat=True))
    ask("Hello", persona=tutor)
    assert "reassuring" not in model.prompts[-1] and "rise early" in model.prompts[-1]


def test_the_first_visit_asks_three_skippable_questions(owner, outsider, signed_in):
    client, other = signed_in(owner), signed_in(outsider)
    assert "What should I call you?" in client.get("/").text
    client.post("/welcome/", {"name": "Bo", "work": "", "style": "with examples"})
    other.post("/welcome/", {"name": "X", "skip": "1"})
    assert (owner.memories.count(), outsider.memories.count()) == (2, 0)
    assert "What should I call you?" not in client.get("/").text + other.get("/").text
