"""What embedders and rerankers offer."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    name: str  # vectors made under different names cannot be compared
    remote: bool  # true when words given to it leave this installation

    def embed(self, texts: Sequence[str], kind: Literal["query", "passage"], *, background: bool = False) -> Vectors:
        """One unit-length row for each text. Raises ModelError."""


class Reranker(Protocol):
    name: str

    def score(self, query: str, texts: Sequence[str], *, background: bool = False) -> list[float]:
        """How well each text answers the query, as a logit. Raises ModelError."""
