"""What chat programs send to /v1, and what browsers send to /mcp."""

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import HttpCommunicator

from companion.asgi import application
from companion.chat.conversations import listed
from companion.personas.defaults import add_default_personas

pytestmark = pytest.mark.django_db

REPLY = "Bern is a fine place to live."
TITLE_TASK = (
    "### Task:\nWrite a short title for this chat.\n### Chat History:\n"
    f"<chat_history>\nUSER: I live in Bern.\nASSISTANT: {REPLY}\n</chat_history>"
)


def user(text):
    return {"role": "user", "content": text}


@pytest.fixture
def client(api, owner):
    add_default_personas()
    return api(owner).client


@pytest.fixture
def complete(client, model, work_off, monkeypatch):
    async def in_this_thread(function, *args):
        return await sync_to_async(function)(*args)

    async def follow(reply):
        await sync_to_async(work_off)()
        yield ""

    monkeypatch.setattr("companion.accounts.api.in_thread", in_this_thread)
    monkeypatch.setattr("companion.doors.openai.in_thread", in_this_thread)
    monkeypatch.setattr("companion.doors.openai.follow", follow)
    model.reply = REPLY

    def response_to(*messages, headers=None, **more):
        body = {"model": "assistant", "messages": messages, **more}
        return client.post("/v1/chat/completions", body, "application/json", headers=headers)

    return response_to


def test_one_model_can_be_looked_up(client):
    assert client.get("/v1/models/tutor").json() in client.get("/v1/models").json()["data"]
    missing = client.get("/v1/models/some/other")
    assert missing.status_code == 404 and missing.json()["error"]["message"]


def test_the_callers_own_tool_calls_are_passed_over(complete, owner):
    called = {"role": "assistant", "content": None, "tool_calls": [{"id": "a"}]}
    result = {"role": "tool", "tool_call_id": "a", "content": "12:00"}
    earlier = [user("The time?"), called, result, {"role": "assistant", "content": "Noon."}]
    assert complete(*earlier, user("Thanks")).status_code == 200
    said = owner.conversations.get().messages.order_by("pk").values_list("content", flat=True)
    assert list(said) == ["The time?", "Noon.", "Thanks", REPLY]
    assert "empty" in complete(user(None)).json()["error"]["message"]


def test_a_system_prompt_may_be_as_long_as_the_model_can_read(complete, model, owner):
    system = {"role": "system", "content": "Answer with care. " * 1000}
    assert "too long for the model" in complete(system, user("Hi")).json()["error"]["message"]
    assert not owner.conversations.exists()
    model.context_tokens = 16_384
    assert complete(system, user("Hi")).status_code == 200 and system["content"].strip() in model.prompts[-1]


def test_a_system_prompt_that_changes_keeps_the_chat(complete, model, owner):
    complete({"role": "system", "content": "It is 12:00."}, user("Hi"))
    earlier = [user("Hi"), {"role": "assistant", "content": REPLY}]
    complete({"role": "system", "content": "It is 12:01."}, *earlier, user("Go on"))
    assert owner.conversations.count() == 1 and "12:01" in model.prompts[-1] and "12:00" not in model.prompts[-1]


def test_a_request_for_a_title_is_answered_but_is_no_chat_and_teaches_nothing(complete, model, owner):
    complete(user("I live in Bern."))
    model.reply = '{"title": "Life in Bern"}'
    for _ in range(2):
        assert complete(user(TITLE_TASK)).json()["choices"][0]["message"]["content"] == model.reply
    assert listed(owner).count() == 1 and not owner.utterances.filter(text__contains="Task").exists()


def test_quoting_only_the_reply_starts_an_ordinary_chat(complete, owner):
    complete(user("I live in Bern."))
    complete(user(f"Is it true that {REPLY}"))
    assert listed(owner).count() == 2


@pytest.mark.parametrize(("task", "chats"), [("query_generation", 0), ("", 1)])
def test_a_program_can_mark_its_own_requests(complete, owner, task, chats):
    assert complete(user("Suggest a search."), headers={"X-Companion-Task": task}).status_code == 200
    assert listed(owner).count() == chats


@pytest.mark.parametrize(
    ("origin", "host", "status"),
    [
        (None, "localhost:9", 401),
        ("http://localhost:9", "localhost:9", 401),
        ("http://localhost:10", "localhost:9", 403),
        ("http://other.example:9", "other.example:9", 403),  # a name that has been pointed at us
        ("null", "localhost:9", 403),
    ],
)
def test_mcp_asks_for_a_token_only_if_the_origin_is_ours(origin, host, status, monkeypatch):
    monkeypatch.setattr("companion.doors.mcp.find_token", lambda secret: None)
    headers = [(b"host", host.encode())] + ([(b"origin", origin.encode())] if origin else [])

    @async_to_sync
    async def response():
        return await HttpCommunicator(application, "POST", "/mcp", headers=headers).get_response(20)

    assert response()["status"] == status


def test_a_temporary_request_is_no_chat_and_teaches_nothing(complete, owner):
    assert complete(user("I live in Bern."), temporary=True).status_code == 200
    assert not listed(owner).exists() and not owner.utterances.exists()
