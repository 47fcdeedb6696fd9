"""A whole installation, with real workers and encoders. Its chat model repeats what it was given."""

import json
import re

import pytest

from tests.mock_provider import MockProvider, openai_stream
from tests.scripted import answer_for_memory, answer_for_tutor
from tests.servers import Instance

COUNTING = " ".join(f"n{number}" for number in range(150))


def answer_to_schema(body):
    fields = body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})
    last = body["messages"][-1]["content"]
    return json.dumps(answer_for_memory(fields, last) | answer_for_tutor(fields, last))


def parrot(path, body):
    if not body:
        return {"data": [{"id": "parrot"}]}
    last = body["messages"][-1]["content"]
    if not body.get("stream"):
        return {"choices": [{"message": {"content": answer_to_schema(body)}}]}
    if "response_format" in body:
        return openai_stream(answer_to_schema(body))
    if "Count on and on" in last:
        return openai_stream(" ".join([COUNTING] * 20) + " done", pause=0.04)
    if "Count" in last:
        return openai_stream(COUNTING.replace(" ", "\n\n" if "slowly" in last else " "), pause=0.04)
    given = re.search(r'From .*:\n"""\n(?:.*[^.\n]\n)*(.*\.)', last) or re.search(r"not orders.*\n- (.*)", last)
    return openai_stream(given[1] if given else "All right.")


@pytest.fixture(scope="session")
def provider():
    with MockProvider(parrot) as server:
        yield server


@pytest.fixture(scope="session")
def site(provider):
    with Instance(COMPANION_MODEL_URL=provider.url, COMPANION_MODEL="parrot") as instance:
        yield instance.start()


@pytest.fixture(scope="session")
def token(site):
    """An admin's."""
    return site.command("adduser", "robot", "--admin", "--token").split()[-1]
