"""llama.cpp itself, behind the interfaces that OpenVINO is behind."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from inference.prepare.convert import convert
from inference.prepare.self_check import ask
from inference.prepare.tiny_models import write_chat_model, write_encoder
from inference.prepare.trials import require_working
from inference.server.engine import Engine
from inference.server.generation import GenerationRequest
from inference.server.llamacpp_chat import LlamaCppPipeline
from inference.server.opening import open_network
from tests.servers import wait_for


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    source = tmp_path_factory.mktemp("tiny")
    write_chat_model(source)
    convert(source, source / "converted", "tiny", "llamacpp")
    return source / "converted"


@pytest.fixture(scope="module")
def engine(folder):
    with closing(Engine(folder)) as engine:
        yield engine


def test_several_replies_follow_their_schemas_in_any_script(engine):
    words = ["你好", "café", "🙂", "plain"] * 3
    with ThreadPoolExecutor(len(words)) as pool:
        replies = pool.map(lambda word: ask(engine, "Say it.", {"enum": [word]}), words)
    assert [json.loads(reply) for reply in replies] == words
    assert engine.performance.reading_speed > 0 and engine.performance.writing_speed > 0


def test_a_reply_that_ignored_its_schema_is_refused(folder, monkeypatch):
    def reply(body, receive):
        receive({"choices": [{"text": "Hello", "finish_reason": "stop"}]})

    # No real one is started: a server that is dropped before its loop has begun waits for that loop for ever.
    monkeypatch.setattr("xllamacpp.Server", lambda params: SimpleNamespace(handle_completions=reply))
    pipeline = LlamaCppPipeline(folder)
    request = pipeline.add(GenerationRequest([1], [0], max_tokens=9, schema='{"$ref": "#/missing"}'))
    wait_for(lambda: (progress := request.read()) and progress.end == "bad schema", "the refusal")


def test_a_prefix_is_read_once_and_a_cancelled_request_stops(folder):
    pipeline = LlamaCppPipeline(folder)

    def run(order, cancel=False):
        request, full_batches, pieces = pipeline.add(order), 0, []
        if cancel:
            request.cancel()
        while True:
            pipeline.step()
            progress = request.read()
            full_batches += len(pipeline.reading_speeds)
            pieces += progress.pieces if progress else []
            if progress and progress.end:
                pipeline.step()
                return full_batches + len(pipeline.reading_speeds), pieces

    prompt = [number % 200 for number in range(300)]
    assert run(GenerationRequest(prompt, [], max_tokens=2))[0] == 2
    assert run(GenerationRequest([*prompt, 5, 6], [], max_tokens=2))[0] == 0
    assert run(GenerationRequest(prompt[::-1], [], max_tokens=100), cancel=True)[1] == []


def test_an_encoder_gives_what_it_gives_in_openvino(tmp_path):
    write_encoder(tmp_path)
    tokens = np.array([[1, 2, 3, 4, 5], [6, 7, 8, 0, 0]])
    segments = np.array([[0, 0, 1, 1, 1], [0, 1, 1, 0, 0]])
    mask = (tokens > 0).astype(np.float32)
    ours, theirs = (
        open_network(tmp_path, "first", engine).run(tokens, segments, mask) for engine in ("llamacpp", "openvino")
    )
    assert np.abs(ours - theirs).max() < 0.02 < np.abs(ours[0] - ours[1]).max()


@pytest.mark.parametrize("work", ["chat", "encoders"])
def test_it_passes_its_trial(work):
    require_working("llamacpp", work)
