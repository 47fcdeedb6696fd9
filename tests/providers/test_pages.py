import pytest

from common.sealing import unseal
from companion.providers import choosing
from companion.providers.models import OfferedModel, Provider
from tests.mock_provider import MockProvider, openai_stream

pytestmark = pytest.mark.django_db


def answer(path, body):
    if path.endswith("/embeddings"):
        return {"data": [{"index": 0, "embedding": [3, 4]}]}
    return openai_stream("From afar.") if body else {"data": [{"id": "big"}]}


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
    assert "Its models: big" in client.post(f"{server.page}/test").text
    assert server.headers[-1]["Authorization"] == "Bearer sk-hush" and tables_holding("sk-hush") == []
    assert "sk-hush" not in client.get("/manage/models").text + client.get(server.page).text
    client.post(server.page, {"name": "Renamed", "kind": "openai", "url": f"{server.url}/v1"})
    assert unseal(Provider.objects.get().sealed_key) == "sk-hush"
    client.post(server.page, {"name": "Renamed", "kind": "openai", "url": f"{server.url}/other"})
    assert Provider.objects.get().sealed_key == ""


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
    client.post("/manage/models", {"distilling": (pk := OfferedModel.objects.get().pk), "embedding": pk})
    assert choosing.distilling_model().name == "big" and not choosing.chat_model().remote
    assert choosing.embedder().embed(["x"], "query")[0].tolist() == pytest.approx([0.6, 0.8])
