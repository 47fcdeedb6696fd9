"""The embedder and the reranker: text in, numbers out, in batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from inference.encoders import Vectors, is_e5
from inference.engines import EngineName
from inference.model_files import read_json
from inference.server.networks import Head
from inference.server.opening import open_network
from inference.server.tokenizing import load_tokenizer

BATCH_TOKENS = 512  # larger batches are no faster, and keep a person waiting longer
LONGEST_TOKENS = 512
LONGEST_CHARACTERS = 12 * LONGEST_TOKENS  # what lies beyond would be tokenised only to be cut
PADDING_ALLOWED = 24

Turn = Callable[[], AbstractContextManager[None]]


def batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions, grouped so that little of a batch is padding. The longest of each comes first."""
    batch: list[int] = []
    padding = 0
    for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
        if batch:
            longest = lengths[batch[0]]
            padding += longest - lengths[position]
            if padding > PADDING_ALLOWED or longest * (len(batch) + 1) > BATCH_TOKENS:
                yield batch
                batch = []
                padding = 0
        batch.append(position)
    if batch:
        yield batch


class _Encoder:
    def __init__(self, folder: Path, head: Head, engine: EngineName) -> None:
        self._bert = open_network(folder, head, engine)
        self._tokenizer = load_tokenizer(folder, min(self._bert.longest, LONGEST_TOKENS))

    def _run(self, inputs: Sequence[tuple[str, ...]], turn: Turn) -> Vectors:
        """Each input is one text, or a pair."""
        encoded = [self._tokenizer.encode(*(part[:LONGEST_CHARACTERS] for part in parts)) for parts in inputs]
        rows: dict[int, Vectors] = {}
        lengths = [len(one.ids) for one in encoded]
        for batch in batches(lengths):
            tokens, segments, mask = np.zeros((3, len(batch), lengths[batch[0]]), np.int64)
            for row, position in enumerate(batch):
                length = lengths[position]
                tokens[row, :length] = encoded[position].ids
                segments[row, :length] = encoded[position].type_ids
                mask[row, :length] = 1
            with turn():
                results = self._bert.run(tokens, segments, mask.astype(np.float32))
            for position, result in zip(batch, results, strict=True):
                rows[position] = result
        return np.stack([rows[position] for position in range(len(encoded))])


class TextEmbedder(_Encoder):
    def __init__(self, name: str, folder: Path, engine: EngineName = "openvino") -> None:
        pooling = read_json(folder / "1_Pooling/config.json", optional=True)
        super().__init__(folder, "first" if pooling.get("pooling_mode_cls_token") else "mean", engine)
        self.dimensions = self._bert.width
        self._prefixes = _prefixes(name, folder)

    def embed(self, texts: Sequence[str], kind: str, turn: Turn = nullcontext) -> Vectors:
        vectors = self._run([(self._prefixes[kind] + text,) for text in texts], turn)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _prefixes(name: str, folder: Path) -> dict[str, str]:
    """What an embedder was trained to read before a query, and before a passage."""
    if is_e5(name):  # though its files do not say so
        return {"query": "query: ", "passage": "passage: "}
    prompts = read_json(folder / "config_sentence_transformers.json", optional=True).get("prompts")
    if not isinstance(prompts, dict):
        prompts = {}
    return {"query": prompts.get("query", ""), "passage": prompts.get("passage") or prompts.get("document", "")}


class TextReranker(_Encoder):
    def __init__(self, folder: Path, engine: EngineName = "openvino") -> None:
        super().__init__(folder, "score", engine)

    def score(self, query: str, texts: Sequence[str], turn: Turn = nullcontext) -> list[float]:
        return self._run([(query, text) for text in texts], turn)[:, -1].tolist()
