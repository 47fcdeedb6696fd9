import pytest

from common.sealing import unseal
from companion.accounts.models import LoggedAction
from companion.providers import choosing
from companion.providers.models import OfferedModel, Provider
from tests.mock_provider import MockProvider, openai_stream

pytestmark = pytest.mark.django_db


def answer(path, body):
    if path.endswith("/embeddings"):
        return {"data": [{"index": 0, "embedding": [3, 4]}]}
    return (
        openai_stream("From afar.") if body else {"data": [{"id": name} for name in ("all-minilm", "big", "whisper-1")]}
    )


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


@pytest.fixture
def server(client):
    with MockProvider(answer) as server:
        client.post(
            "/manage/providers/new", {"name": "Far", "kind": "openai", "url": f"{server.url}/v1", "key": "sk-hush"}
        )
        server.page = f"/manage/providers/{Provider.objects.get().pk}"
        client.post(f"{server.page}/models/new", {"name": "big", "context_tokens": 9000, "allowed": "on"})
        yield server


def test_a_key_is_used_but_never_stored_plain_or_shown_or_sent_elsewhere(client, server, tables_holding):
    assert "Chat models: big. Embedders: all-minilm." in client.post(f"{server.page}/test").text
    assert server.headers[-1]["Authorization"] == "Bearer sk-hush" and tables_holding("sk-hush") == []
    assert "sk-hush" not in client.get("/manage/models").text + client.get(server.page).text
    client.post(server.page, {"name": "Renamed", "kind": "openai", "url": f"{server.url}/v1"})
    assert unseal(Provider.objects.get().sealed_key) == "sk-hush"


@pytest.mark.parametrize(("given", "key"), [({"key": "sk-new"}, "sk-new"), ({"drop_key": "on"}, "")])
def test_a_new_address_asks_for_the_key_again(client, server, given, key, tables_holding):
    moved = {"name": "Far", "kind": "openai", "url": f"{server.url}/other"}
    assert "enter the key again" in client.post(server.page, moved).text
    provider = Provider.objects.get()
    assert (provider.url, unseal(provider.sealed_key)) == (f"{server.url}/v1", "sk-hush")
    client.post(server.page, moved | given)
    provider = Provider.objects.get()
    assert (provider.url, unseal(provider.sealed_key)) == (moved["url"], key)
    assert tables_holding("sk-new") == []


def test_changes_to_providers_are_logged(client, server):
    client.post(server.page, {"name": "Far", "kind": "openai", "url": f"{server.url}/v1", "key": "k", "timeout": 45})
    client.post("/manage/models", {"chat": OfferedModel.objects.get().pk})
    client.post(server.page, {"remove": "1"})
    assert list(LoggedAction.objects.order_by("pk").values_list("action", "subject")) == [
        ("Added a provider", "Far"),
        ("Added a model", "big (Far)"),
        ("Changed a provider", "Far: Key"),
        ("Chose a model", "chat: big (Far)"),
        ("Removed a provider", "Far"),
    ]


def add_model(client, server, name, **more):
    return client.post(f"{server.page}/models/new", {"name": name, "context_tokens": 9000, "allowed": "on", **more})


def test_an_embedder_is_never_offered_for_chat_nor_a_chat_model_for_embeddings(client, server, owner, signed_in):
    add_model(client, server, "all-minilm")
    embedder, chat = OfferedModel.objects.order_by("name")
    assert "all-minilm" not in signed_in(owner).get("/").text
    form = client.post("/manage/models", {"chat": embedder.pk, "embedding": chat.pk}).context["form"]
    assert set(form.errors) == {"chat", "embedding"}
    assert "vectors of 2 numbers" in client.post(f"{server.page}/models/{embedder.pk}/test").text


def test_a_model_for_something_else_is_left_out_unless_the_admin_knows_better(client, server):
    assert client.get(f"{server.page}/models/new").context["listed"] == ["all-minilm", "big"]
    assert "neither chat nor embeddings" in add_model(client, server, "whisper-1").text
    add_model(client, server, "whisper-1", purpose="chat")
    assert OfferedModel.objects.get(name="whisper-1").allowed


def test_the_test_button_says_what_to_fix(client, server):
    server.answer = lambda *_: (401, {"error": "sk-hush is wrong"})
    result = client.post(f"{server.page}/models/{OfferedModel.objects.get().pk}/test").text
    assert "Check the key" in result and "sk-hush" not in result


def test_a_user_picks_among_the_allowed_models_and_sees_where_their_words_go(server, ask, owner, signed_in, api):
    offered = OfferedModel.objects.get()
    assert "Your words are sent to Far." in signed_in(owner).get("/").text
    assert ask("Hi", model_id=offered.pk).message.content == "From afar."
    OfferedModel.objects.update(allowed=False)
    assert api(owner).post("/conversations", {"model": offered.pk}).status_code == 400


def test_each_role_has_its_own_model(client, server):
    add_model(client, server, "all-minilm")
    embedder, chat = OfferedModel.objects.order_by("name")
    client.post("/manage/models", {"distilling": chat.pk, "embedding": embedder.pk})
    assert choosing.distilling_model().name == "big" and not choosing.chat_model().remote
    assert choosing.embedder().embed(["x"], "query")[0].tolist() == pytest.approx([0.6, 0.8])


def test_a_chat_whose_model_is_withdrawn_goes_on_with_the_default(server, ask):
    chat = ask("Hi", model_id=OfferedModel.objects.get().pk).conversation
    OfferedModel.objects.update(allowed=False)
    choosing.choices_changed()
    assert ask("Hi again", chat).message.content == "All right."
