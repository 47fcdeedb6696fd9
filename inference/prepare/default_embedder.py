"""The catalogue's embedder, loaded into this process, for work that is done without a running installation."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from inference.catalogue import ENCODERS
from inference.encoders import Vectors
from inference.prepare.model_cache import ModelCache
from inference.server.encoding import TextEmbedder


class DefaultEmbedder:
    remote = False
    name = ENCODERS["embedder"]

    def __init__(self, cache: Path) -> None:
        model_cache = ModelCache(cache)
        with nullcontext() if model_cache.holds("embedder", self.name) else model_cache.locked():
            chosen = model_cache.encoder("embedder", self.name)
        self._model = TextEmbedder(self.name, chosen.path(cache), chosen.encoder_engine)

    def embed(self, texts: Sequence[str], kind: str, *, background: bool = False) -> Vectors:
        return self._model.embed(texts, kind)
