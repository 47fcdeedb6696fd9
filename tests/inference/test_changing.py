"""An admin changes the chat model of a real model server. The hub on loopback offers the smallest one by other names."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from companion.running.local.config import load_config
from inference.builtin import BuiltinServer
from inference.chat import ChatMessage, ChatRequest
from inference.choice import read_choice, write_choice
from inference.errors import ModelError
from inference.server.engine import Engine
from inference.server.generation import GenerationRequest
from tests.mock_hub import MockHub
from tests.real_models import SMALLEST
from tests.servers import ROOT, free_port, wait_for

pytestmark = [pytest.mark.real_models, pytest.mark.django_db]

PAGE = "/manage/models/built-in"
SERVER = f"""
from inference import catalogue
from inference.server.__main__ import main

catalogue.CHAT_MODELS = (
    catalogue.Entry("maker/huge", download_gb=0.1, memory_gib=99999, languages="Many"),
    *(catalogue.Entry(name, 0.1, 0, "English") for name in ("maker/better", "maker/broken", "{SMALLEST}")),
)
main()
"""


@pytest.fixture
def hub(builtin_server, models_home):
    folder = read_choice(models_home)["chat"].path(load_config().cache)
    with MockHub() as hub:
        hub.models["maker/better"] = {path.name: path.read_bytes() for path in folder.iterdir()}
        hub.models["maker/broken"] = {"config.json": b'{"model_type": "llama"}', "model.safetensors": b"rubbish"}
        yield hub


@pytest.fixture
def serving(hub, models_home, tmp_path, monkeypatch):
    """`with serving()` runs a server on a cache of its own, as an installation that once chose the smallest model."""
    shared = load_config().cache
    choice = read_choice(models_home)
    choice = {role: replace(one, folder=str(one.path(shared)), asked="") for role, one in choice.items()}
    write_choice(tmp_path, choice)

    @contextmanager
    def server():
        url = f"http://127.0.0.1:{free_port()}"
        command = [sys.executable, "-c", SERVER, "--listen", url, "--cache", tmp_path, "--home", tmp_path]
        env = os.environ | {"HF_ENDPOINT": hub.url, "COMPANION_INFERENCE_KEY": "key", "PYTHONPATH": str(ROOT)}
        client = BuiltinServer(url, "key")
        monkeypatch.setattr("companion.providers.configured.builtin_server", lambda: client)
        with subprocess.Popen(command, env=env) as process:
            try:
                wait_for(lambda: client.status().ready, "the models")
                yield client
            finally:
                process.terminate()

    return server


@pytest.fixture
def client(signed_in, admin):
    client = signed_in(admin)
    client.defaults["HTTP_HX_REQUEST"] = "true"
    return client


def answers(server):
    return "Paris" in server.chat().complete(ChatRequest([ChatMessage("user", "What is the capital of France?")], 16))


def outcome(server, client):
    wait_for(lambda: not server.chat_models().changing, "the change")
    return client.get("/manage/models").text


def test_a_change_shows_progress_never_stops_chat_and_outlasts_a_restart(serving, hub, client):
    with serving() as server:
        assert "This machine can run maker/better" in client.get("/manage/models").text
        hub.flowing.clear()
        client.post(PAGE, {"name": "maker/better"})
        wait_for(lambda: server.chat_models().change.total, "the download")
        assert "Step 1 of 4" in client.get("/manage/models").text
        assert "already being changed" in client.post(PAGE, {"name": "maker/broken"}).text
        client.post(PAGE, {"cancel": "1"})
        assert "was cancelled" in outcome(server, client) and server.status().chat_model == SMALLEST

        hub.flowing.set()
        client.post(PAGE, {"name": "maker/better"})
        while server.chat_models().changing:
            assert answers(server)
            time.sleep(1)  # chat goes first, so without a pause the change would crawl
        page = outcome(server, client)
        assert "is now maker/better" in page and "This machine can run" not in page
        assert server.status().chat_model == "maker/better" and answers(server)
    with serving() as server:
        assert server.status().chat_model == "maker/better"


def test_a_failure_or_a_refusal_names_its_cause_and_keeps_the_old_model(serving, hub, client, tmp_path):
    with serving() as server:
        for name, cause in [(str(tmp_path), "not in the catalogue"), ("maker/huge", "99999 GiB"), (SMALLEST, "in use")]:
            refusal = client.post(PAGE, {"name": name})
            assert refusal.status_code == 400 and cause in refusal.text
        assert not hub.requests
        client.post(PAGE, {"name": "maker/broken"})
        assert "because its model.safetensors is damaged" in outcome(server, client)
        hub.down = True
        client.post(PAGE, {"name": "maker/better"})
        assert "cannot be reached. Chat still uses" in outcome(server, client)
        assert read_choice(tmp_path)["chat"].name == server.status().chat_model == SMALLEST and answers(server)


def test_a_replaced_engine_finishes_its_reply_before_it_closes(builtin_server, models_home, monkeypatch):
    monkeypatch.setattr("inference.server.engine.GRACE_SECONDS", 0)
    folder = read_choice(models_home)["chat"].path(load_config().cache)
    with ThreadPoolExecutor(1) as pool, closing(Engine(folder)) as engine:
        reply = engine.generate(GenerationRequest(list(range(500, 510)), end_tokens=[0], max_tokens=40), lambda: None)
        next(reply)
        closed = pool.submit(engine.close_when_idle)
        assert list(reply)[-1].end in ("stop", "length")
        closed.result(timeout=60)
        assert engine.process.poll() is not None


def test_a_model_that_the_settings_fix_cannot_be_changed(builtin_server, client, monkeypatch):
    monkeypatch.setattr("companion.providers.configured.builtin_server", lambda: builtin_server)
    page = client.get(PAGE).text
    assert f"fixes the model as {SMALLEST}" in page and "<button" not in page
    with pytest.raises(ModelError, match="COMPANION_MODEL fixes"):
        builtin_server.change_chat_model("maker/better")
