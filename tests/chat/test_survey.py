from dataclasses import asdict

import pytest
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile

from companion.chat.conversations import start_conversation
from companion.chat.sending import regenerate, send
from companion.conclusions.models import Conclusion
from companion.ledger.models import Usage
from companion.replies.survey import survey_for
from companion.tutor.models import LessonStep, Quiz
from memory.editing import add_memory
from memory.models import Utterance
from memory.preferences import set_memory_mode
from rag.collections import create_collection, own_library
from rag.documents import add_document

pytestmark = pytest.mark.django_db


def share_a_conclusion(user, reply):
    conclusion = Conclusion.objects.create(user=user, answer=reply.message)
    conclusion.shared_with.add(Group.objects.create(name="Potters"))


OWN_THINGS = [
    ("has_attachments", lambda user, reply: send(reply.conversation, "This", files=[ContentFile(b"Clay.", "a.txt")])),
    ("has_library", lambda user, reply: add_document(own_library(user), "a.txt", b"Clay.")),
    (
        "has_lessons",
        lambda user, reply: LessonStep.objects.create(
            message=reply.message, quiz=Quiz.objects.create(user=user), length=1
        ),
    ),
    ("has_conclusions", lambda user, reply: Conclusion.objects.create(user=user, answer=reply.message)),
    ("has_memories", lambda user, reply: add_memory(user, "Throws pots.")),
    ("has_memories", lambda user, reply: Utterance.objects.filter(user=user).update(personal=True)),
    ("memory_is_off", lambda user, reply: set_memory_mode(user, "off")),
    ("has_spent_lately", lambda user, reply: Usage.objects.create(user=user, tokens=1, failed=False, refused=False)),
]


def noticed(reply):
    return [name for name, is_so in asdict(survey_for(reply)).items() if is_so]


@pytest.mark.parametrize(("name", "make"), OWN_THINGS)
def test_each_thing_is_noticed_for_its_own_user_alone(name, make, owner, outsider):
    own, anothers = (send(start_conversation(user), "Hello") for user in (owner, outsider))
    make(owner, own)
    assert (noticed(own), noticed(anothers)) == ([name], [])


def test_what_is_shared_is_noticed_for_everybody(owner, outsider):
    add_document(create_collection("Shared"), "a.txt", b"Clay.")
    share_a_conclusion(owner, send(start_conversation(owner), "Hello"))
    assert noticed(send(start_conversation(outsider), "Hello")) == ["has_library", "has_conclusions"]


def test_a_reply_that_is_written_again_has_an_earlier_version(ask, model):
    assert "has_earlier_versions" in noticed(regenerate(ask("Hello").message))
