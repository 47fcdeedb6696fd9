"""Proves an engine on a tiny model, so that its failure costs no download and is never blamed on a model."""

import json
import platform
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from ctypes.util import find_library
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from inference.engines import TITLES, EngineName
from inference.errors import EngineFailed, UnsuitableModel
from inference.prepare.isolation import isolated

Work = Literal["chat", "encoders"]
PACKAGES: dict[EngineName, str] = {"openvino": "openvino", "llamacpp": "xllamacpp"}
ADVICE: dict[Work, str] = {
    "chat": "set COMPANION_MODEL_URL to a model server",
    "encoders": "run Companion on another machine, or set COMPANION_INFERENCE_URL to a model process on one",
}


def chat_engines() -> list[EngineName]:
    """Best first. OpenVINO reads prompts faster on x86, but its batching does not run on most Arm processors."""
    if platform.machine() != "x86_64":
        return ["llamacpp", "openvino"]
    try:
        has_graphics_card = bool(isolated(_graphics_card))
    except UnsuitableModel:
        has_graphics_card = False
    return ["llamacpp", "openvino"] if has_graphics_card else ["openvino", "llamacpp"]


def first_that_works(engines: Sequence[EngineName], work: Work, records: Path) -> EngineName:
    """Raises EngineFailed. A success is recorded in the folder, so that it is tried once for each version."""
    for engine in engines:
        record = records / f"{work}-{engine}-{version(PACKAGES[engine])}-{platform.machine()}"
        if record.exists() or _works(engine, work):
            records.mkdir(parents=True, exist_ok=True)
            record.touch()
            return engine
        if engine != engines[-1]:
            print(f"Passing over {TITLES[engine]}, because it cannot run a tiny trial model here.", flush=True)
    raise _failure(engines, work)


def require_working(engine: EngineName, work: Work) -> None:
    """For after a real model has failed. Raises EngineFailed if the engine is to blame."""
    if not _works(engine, work):
        raise _failure([engine], work)


def _failure(engines: Sequence[EngineName], work: Work) -> EngineFailed:
    names = " and ".join(TITLES[engine] for engine in engines)
    advice = ADVICE[work]
    untried = [engine for engine in PACKAGES if engine not in engines]
    if work == "chat" and untried:
        advice = f"set COMPANION_ENGINE to {untried[0]}, or {advice}"
    if "llamacpp" in engines and sys.platform == "linux" and not find_library("gomp"):
        advice = "install the package libgomp1, which llama.cpp needs"
    return EngineFailed(f"{names} cannot run even a tiny trial model correctly on this machine: {advice}.")


def _works(engine: EngineName, work: Work) -> bool:
    try:
        return isolated(partial(_try_chat if work == "chat" else _try_encoder, engine))
    except UnsuitableModel:
        return False


# These run in processes of their own, and only there is an engine imported.


def _graphics_card() -> str:
    from inference.server.llamacpp import graphics_card

    return graphics_card()


def _try_chat(engine: EngineName) -> bool:
    from inference.prepare.convert import convert
    from inference.prepare.self_check import ask
    from inference.prepare.tiny_models import LETTERS, write_counting_model
    from inference.server.engine import Engine

    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        write_counting_model(source)
        convert(source, source / "converted", "a trial model", engine)
        with closing(Engine(source / "converted")) as running:
            for letter in LETTERS:
                # The schema allows every letter, so only the arithmetic can pick the right one.
                reply = ask(running, letter * 12 + LETTERS, {"enum": list(LETTERS)})
                if json.loads(reply) != letter:
                    return False
    return True


def _try_encoder(engine: EngineName) -> bool:
    import numpy as np

    from inference.prepare.tiny_models import write_encoder
    from inference.server.opening import open_network

    with tempfile.TemporaryDirectory() as scratch:
        write_encoder(Path(scratch))
        tokens = np.array([[1, 2, 3]])
        network = open_network(Path(scratch), "mean", engine)
        vectors = network.run(tokens, np.zeros_like(tokens), np.ones(tokens.shape, np.float32))
    return bool(np.isfinite(vectors).all() and vectors.any())
