"""What the embedder can tell of a sentence: which sources are near it, and whether it states anything."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from inference.encoders import Embedder, Vectors

EXAMPLES = Path(__file__).with_name("examples.txt")
LEAST_REMARK_CLOSENESS = 0.5


class Meanings:
    """Embeds each text once. Raises ModelError."""

    def __init__(self, model: Embedder, background: bool) -> None:
        self._model = model
        self._background = background
        self._known: dict[str, Vectors] = {}
        self._remarks, self._statements = _examples(model, model.name)  # type: ignore[arg-type]  # hashed by identity

    def closeness(self, text: str, others: Sequence[str]) -> list[float]:
        """1 for the same meaning, and about 0 for unrelated texts, whatever range the embedder's cosines have."""
        vector, *rows = self._vectors([text, *others])
        return [self._rescaled(vector, float(row @ vector)) for row in rows]

    def is_remark(self, text: str, sources: Sequence[str]) -> bool:
        """Whether it only converses, as a greeting, a "not quite" or an "according to the text" does."""
        vector, *rows = self._vectors([text, *sources])
        as_remark = float((self._remarks @ vector).max())
        as_statement = float((np.vstack([self._statements, *rows]) @ vector).max())
        return as_remark > as_statement and self._rescaled(vector, as_remark) >= LEAST_REMARK_CLOSENESS

    def _rescaled(self, vector: Vectors, cosine: float) -> float:
        unrelated = float(np.median(self._statements @ vector))
        return (cosine - unrelated) / max(1 - unrelated, 1e-6)

    def _vectors(self, texts: Sequence[str]) -> list[Vectors]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        if new:
            self._known.update(zip(new, self._model.embed(new, "query", background=self._background), strict=True))
        return [self._known[text] for text in texts]


@lru_cache(maxsize=2)
def _examples(model: Embedder, name: str) -> tuple[Vectors, Vectors]:
    """The name is in the cache's key, since a model server may come back with another embedder."""
    remarks, statements = EXAMPLES.read_text(encoding="utf-8").partition("[remarks]")[2].split("[statements]")
    return model.embed(remarks.strip().splitlines(), "query"), model.embed(statements.strip().splitlines(), "query")
