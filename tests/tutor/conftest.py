import json

import pytest

from companion.tutor.models import Topic
from companion.tutor.quizzes import start_quiz
from companion.tutor.topics import refresh
from rag.models import Document
from tests.scripted import answer_for_tutor

BOOK = """# Rivers

## Flow

A **meander** is a wide loop that a river carves across flat land. The **thalweg** is the line that joins the deepest
points along a channel. A **tributary** is a smaller stream that feeds its water into a larger one. Heavy rain raises
the level of every brook. Floods spread fertile silt over nearby fields. Rapids form where hard rock crosses the bed.

## Mouths

An **estuary** is a coastal inlet where fresh water mixes with the tide. A **delta** is a fan of silt dropped where the
current slows at the sea. A **distributary** is a branch that leaves the main course and never returns.
"""


ROLES = {
    "meander": "why",
    "thalweg": "choice",
    "tributary": "how",
    "rain": "apply",
    "Floods": "compare",
    "estuary": "why",
}


def role_of(sentence):
    return next(((sort, 0.5) for word, sort in ROLES.items() if word in sentence), ("how", 0.2))


@pytest.fixture
def teacher(model, monkeypatch):
    """The chat model, as it answers the tutor. Its `answers` overrule the literal ones."""
    monkeypatch.setattr("companion.tutor.questions.ideas._role", role_of)
    monkeypatch.setattr("rag.content._is_apparatus", lambda opening: opening.startswith("The drawing"))

    def structured(request):
        fields = request.schema["properties"]
        if "language" in fields:
            return "{}"
        answer = answer_for_tutor(fields, request.messages[-1].content) | model.answers
        return json.dumps({name: value for name, value in answer.items() if name in fields})

    model.structured, model.answers = structured, {}
    return model


@pytest.fixture
def book(shelve):
    return shelve({"rivers.md": BOOK})["rivers.md"]


@pytest.fixture
def topics(book):
    refresh(Document.objects.all())
    return {topic.title: topic for topic in Topic.objects.all()}


@pytest.fixture
def quiz_on(owner, topics, teacher, work_off):
    """quiz_on(title, count) is a quiz whose questions are all written."""

    def finished(title="Flow", count=1, user=owner):
        quiz = start_quiz(user, title, [topics[title]], count)
        work_off()
        quiz.refresh_from_db()
        return quiz

    return finished
