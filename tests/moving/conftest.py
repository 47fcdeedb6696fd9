import pytest
from django.core.files.base import ContentFile

from companion.moving import importing
from companion.moving.json_items import json_items
from companion.personas.models import Persona
from memory.forgetting.erasing import forget
from rag.models import Document
from tests.moving.samples import RIVERS, exported
from tests.tutor.samples import study


class Killed(BaseException):
    pass


@pytest.fixture
def killed_once(monkeypatch, bring):
    """killed_once(user, content) imports it, with a worker that dies after the first conversation."""

    def dying(file):
        yield next(json_items(file))
        raise Killed

    def job_of(user, content):
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(importing, "json_items", dying)
            bring(user, content)
        return user.imports.get()

    return job_of


@pytest.fixture
def lived(owner, shelve, ask, model):
    """An export of someone who has used most of the product, and forgotten one thing."""
    shelve(RIVERS)
    model.reply = "A meander is a wide loop."
    chat = ask(
        "What is a meander?", persona=Persona.objects.create(owner=owner, name="Pip", voice="Chirpy.")
    ).conversation
    model.reply = "All right."
    for text in ("I live in Bern.", "I live in Chur now.", "I breed axolotls."):
        ask(text, chat)
    ask("Hello", files=[ContentFile(b"My lease.", "lease.txt")])
    forget(owner, [owner.memories.get(text="I breed axolotls.").pk])
    study(owner, Document.objects.get(owner=None).passages.first())
    return exported(owner)
