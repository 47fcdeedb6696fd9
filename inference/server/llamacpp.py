"""The only door to llama.cpp, whose server runs in threads of this process."""

import os
import secrets
from pathlib import Path

import httpx

from inference.catalogue import this_machine
from inference.server.networks import Head

# Threads that spin while they wait crawl when they share their cores with the database and the web server.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")

import xllamacpp

FEW_CORES = 4
GRAPHICS = (
    xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU,
    xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_IGPU,
)
POOLING = {
    "mean": xllamacpp.llama_pooling_type.LLAMA_POOLING_TYPE_MEAN,
    "first": xllamacpp.llama_pooling_type.LLAMA_POOLING_TYPE_CLS,
    "score": xllamacpp.llama_pooling_type.LLAMA_POOLING_TYPE_CLS,
    "span": xllamacpp.llama_pooling_type.LLAMA_POOLING_TYPE_NONE,
}


def graphics_card() -> str:
    """The name of one that this build of llama.cpp can use; empty if there is none."""
    return next((device["description"] for device in xllamacpp.get_device_info() if device["type"] in GRAPHICS), "")


def settings(model: Path) -> xllamacpp.CommonParams:
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.offline = True
    params.verbosity = 0  # a warning may quote a prompt
    # The server always listens. With a key that stays in this process, that door is shut to others.
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [secrets.token_hex()]
    params.ui = False
    params.n_threads_http = 1
    params.cpuparams.n_threads = _threads()
    params.cpuparams_batch.n_threads = _threads()
    return params


class Encoder:
    def __init__(self, model: Path, longest: int, head: Head) -> None:
        params = settings(model)
        params.embedding = True
        params.pooling_type = POOLING[head]
        params.n_gpu_layers = 0
        params.n_parallel = 1
        params.n_ctx = params.n_batch = params.n_ubatch = 2 * longest  # a text must be shorter than these
        params.cache_ram_mib = 0
        self._server = xllamacpp.Server(params)
        # Only over HTTP does it give a vector for each token.
        headers = {"Authorization": f"Bearer {params.api_keys[0]}"}
        self._client = httpx.Client(base_url=self._server.listening_address, headers=headers, trust_env=False)

    def states(self, texts: list[list[int]]) -> list[list[list[float]]]:
        """For each text, a vector for each token, or one for the whole text where the head pools them."""
        response = self._client.post("/embeddings", json={"input": texts, "embd_normalize": -1}, timeout=None)
        return [row["embedding"] for row in response.raise_for_status().json()]


def _threads() -> int:
    asked = os.environ.get("COMPANION_MODEL_THREADS", "")
    if asked.isdecimal():
        return int(asked)
    cores = max(1, int(this_machine().cores))
    # On a larger machine about half are second threads of a core, or slow cores, for which the others would wait.
    return max(min(cores, FEW_CORES), cores // 2)
