import threading

import pytest

from inference.chat import ChatMessage, ChatRequest, Finished, Reasoning, Text
from inference.errors import ModelError
from inference.openai import OpenAIChat
from tests.mock_provider import MockProvider, chunk, openai_stream


def events(answer, request=None):
    with MockProvider(answer) as server:
        return list(
            OpenAIChat(server.url, "m", "sk-secret").stream(request or ChatRequest([ChatMessage("user", "Hi")]))
        )


def test_reasoning_is_kept_apart_and_tokens_are_counted():
    usage = {"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 2}}
    stream = [
        chunk(reasoning_content="a"),
        chunk(content="<thi"),
        chunk(content="nk>b</think>Yes"),
        chunk("length"),
        usage,
    ]
    assert events(lambda *_: stream) == [Reasoning("a"), Reasoning("b"), Text("Yes"), Finished("length", 3, 2)]


def test_a_stream_without_a_finish_reason_has_failed():
    with pytest.raises(ModelError, match="before the reply was finished"):
        events(lambda *_: [chunk(content="Half")])


def test_a_server_that_wants_max_completion_tokens_gets_it():
    def answer(path, body):
        return (
            (400, {"error": "Use 'max_completion_tokens' instead."}) if "max_tokens" in body else openai_stream("Yes")
        )

    assert Text("Yes") in events(answer)


@pytest.mark.parametrize(
    ("status", "said", "told", "permanent"),
    [
        (401, "bad sk-secret", "key", True),
        (429, "", "limiting", False),
        (429, "insufficient_quota", "credit", True),
        (503, "", "failed", False),
        (400, "maximum context length", "too long", True),
    ],
)
def test_a_refusal_says_what_to_fix_and_never_repeats_the_key(status, said, told, permanent):
    with pytest.raises(ModelError, match=told) as raised:
        events(lambda *_: (status, {"error": {"message": said}}))
    assert raised.value.permanent == permanent and "sk-secret" not in str(raised.value)


def test_cancelling_ends_a_request_to_a_silent_model():
    request, released = ChatRequest([ChatMessage("user", "Hi")]), threading.Event()

    def silent(*_):
        request.cancellation.cancel()
        released.wait(30)
        return {}

    assert events(silent, request) == [Finished("cancelled")]
    released.set()
