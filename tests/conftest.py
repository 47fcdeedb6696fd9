import json
from datetime import UTC, datetime, timedelta

import pytest
from celery import current_app
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from tests import scripted

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

PASSWORD = "a long enough phrase"
SLOW_FOLDERS = ("tests/running/", "tests/fuzzing/", "tests/inference/", "tests/browser/")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A slow file that starts last leaves the other process with nothing to do."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FOLDERS))


@pytest.fixture(autouse=True)
def _fresh_models_and_uploads(settings, tmp_path, monkeypatch):
    from companion.providers.choosing import choices_changed

    scripted.reset()
    choices_changed()
    # Otherwise the cache would expire at a random moment, and add a query to those that a test counts.
    monkeypatch.setattr("companion.providers.choosing.FRESH_SECONDS", float("inf"))
    settings.MEDIA_ROOT = tmp_path / "uploads"


@pytest.fixture
def model():
    return scripted.chat_model()


@pytest.fixture
def learner():
    """The model that memory asks."""
    return scripted.learner()


@pytest.fixture
def embedder():
    return scripted.embedder()


@pytest.fixture
def reranker():
    return scripted.reranker()


@pytest.fixture
def multilingual_reranker():
    return scripted.multilingual_reranker()


@pytest.fixture
def entailment():
    return scripted.entailment()


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def admin(django_user_model):
    return django_user_model.objects.create_superuser("admin", password=PASSWORD)


@pytest.fixture
def signed_in():
    """signed_in(user) is a client for the pages."""

    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


class ApiClient:
    def __init__(self, token):
        self.client = Client(headers={"Authorization": f"Bearer {token}"})

    def request(self, method, path, body=None, **options):
        data = "" if body is None else json.dumps(body)
        return self.client.generic(method, f"/api/v1{path}", data, "application/json", **options)

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def patch(self, path, body):
        return self.request("PATCH", path, body)

    def delete(self, path):
        return self.request("DELETE", path)

    def upload(self, path, file):
        return self.client.post(f"/api/v1{path}", {"file": file})


@pytest.fixture
def api():
    """api(user) is a client for /api/v1."""
    from companion.accounts.tokens import issue_token

    return lambda user: ApiClient(issue_token(user, "test"))


@pytest.fixture
def work_off():
    """work_off() plays the workers: it runs waiting jobs, and those that they make, until none makes progress."""
    from common import jobs

    current_app.loader.import_default_modules()

    def waiting():
        return [
            (kind.task, *row)
            for kind in jobs.kinds()
            for row in kind.objects.filter(status="queued").order_by("pk").values_list("pk", "attempts")
        ]

    def run():
        before = None
        while (now := waiting()) and now != before:
            before = now
            for task, job_id, _ in now:
                current_app.tasks[task].run(job_id)

    return run


@pytest.fixture
def shelve(db, work_off):
    """shelve({name: text or bytes}) reads the files into a collection, and returns their documents by name."""
    from django.core.files.base import ContentFile

    from rag.documents import add_document
    from rag.models import Collection

    def documents_of(files, collection="Shelf"):
        shelf, _ = Collection.objects.get_or_create(name=collection)
        content = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
        added = {name: add_document(shelf, name, ContentFile(data)) for name, data in content.items()}
        work_off()
        for document in added.values():
            document.refresh_from_db()
        return added

    return documents_of


@pytest.fixture
def ask(db, owner, work_off):
    """ask(text) sends it in a new conversation, or a given one, lets the workers finish, and returns the reply."""
    from companion.chat.conversations import start_conversation
    from companion.chat.models import Reply
    from companion.chat.sending import send

    def reply_to(text, conversation=None, *, user=owner, files=(), **options):
        reply = send(conversation or start_conversation(user, **options), text, files=files)
        work_off()
        return Reply.objects.select_related("message", "conversation").get(pk=reply.pk)

    return reply_to


@pytest.fixture
def bring(work_off):
    """bring(user, bytes or a value for JSON) imports it, and returns the job."""
    from django.core.files.base import ContentFile

    from companion.moving.importing import start_import

    def job_of(user, content):
        file = ContentFile(content if isinstance(content, bytes) else json.dumps(content).encode(), "export")
        job = start_import(user, file)
        work_off()
        job.refresh_from_db()
        return job

    return job_of


@pytest.fixture
def tables_holding(db):
    """tables_holding(word) names every table in which any column holds it."""
    from django.db import connection

    def search(word):
        with connection.cursor() as cursor:
            found = []
            for table in connection.introspection.table_names():
                cursor.execute(f'SELECT 1 FROM "{table}" AS row WHERE row::text ILIKE %s LIMIT 1', [f"%{word}%"])
                found += [table] * cursor.rowcount
        return found

    return search


@pytest.fixture
def say(owner, work_off):
    """say(*turns) imports a conversation and distils it. A turn that starts with "> " is the assistant's."""
    from companion.chat.conversations import import_transcript
    from companion.chat.models import Message
    from memory.learning.requesting import request_distillation

    def conversation_of(*turns, on=None):
        when = {"created_at": datetime.fromisoformat(on).replace(hour=10, tzinfo=UTC)} if on else {}
        messages = [
            Message(role="assistant" if turn.startswith("> ") else "user", content=turn.removeprefix("> "), **when)
            for turn in turns
        ]
        conversation = import_transcript(owner, messages)
        request_distillation(owner, conversation.pk, whole=True)
        work_off()
        return conversation

    return conversation_of


@pytest.fixture
def known(owner):
    """known() lists the texts of the owner's memories."""

    def texts(status="active"):
        memories = owner.memories.active() if status == "active" else owner.memories.filter(status=status)
        return list(memories.order_by("pk").values_list("text", flat=True))

    return texts


@pytest.fixture
def idle(monkeypatch):
    """idle() lets every chat go quiet, and has the summaries written that are then due."""
    from memory.learning import summaries
    from memory.models import Summary

    monkeypatch.setattr(summaries, "QUIET_FOR", timedelta(0))

    def run():
        before = None
        while (now := set(Summary.objects.values_list("pk", "theme", "through_message_id"))) != before:
            before = now
            summaries.summarise_one_when_idle()

    return run
