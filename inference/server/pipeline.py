"""Opens OpenVINO's continuous-batching pipeline on a prepared chat model."""

import random
from pathlib import Path
from typing import Any

import numpy as np

from inference.server.orders import STEP_TOKENS, Order
from inference.server.runtime import cpu_settings, genai, ov
from inference.weights import read_json

BLOCK_TOKENS = 32
CACHE_BYTES = 600 << 20
FEWEST_CACHED_TOKENS, MOST_CACHED_TOKENS = 6144, 32768


class Pipeline:
    def __init__(self, folder: Path) -> None:
        scheduler = genai().SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.max_num_batched_tokens = STEP_TOKENS
        scheduler.num_kv_blocks = _cached_tokens(read_json(folder / "config.json")) // BLOCK_TOKENS
        self._native = genai().ContinuousBatchingPipeline(folder, scheduler, "CPU", cpu_settings())
        self.step = self._native.step
        self.busy = self._native.has_non_finished_requests
        self._added = 0

    def add(self, order: Order) -> Any:
        """The request's handle. Dropping it ends the request."""
        config = genai().GenerationConfig()
        config.max_new_tokens = order.max_tokens
        config.eos_token_id = order.end_tokens[0]
        config.stop_token_ids = set(order.end_tokens)
        if order.temperature > 0:
            config.do_sample, config.temperature, config.top_p = True, order.temperature, order.top_p
            config.top_k, config.rng_seed = 40, random.getrandbits(31)
        if order.schema:
            config.structured_output_config = genai().StructuredOutputConfig(json_schema=order.schema)
        self._added += 1
        return self._native.add_request(self._added, ov.Tensor(np.array([order.prompt], np.int64)), config)


def _cached_tokens(config: dict[str, Any]) -> int:
    head = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    heads = config.get("num_key_value_heads") or config["num_attention_heads"]
    token_bytes = 2 * config["num_hidden_layers"] * heads * (head + 12)  # a byte for each number, and its scales
    return max(FEWEST_CACHED_TOKENS, min(MOST_CACHED_TOKENS, CACHE_BYTES // token_bytes))
