"""What embedders, rerankers and readers offer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    remote: bool  # true when words given to it leave this installation

    @property
    def name(self) -> str:
        """Vectors made under different names cannot be compared. Raises ModelError if it cannot be learnt."""

    def embed(self, texts: Sequence[str], kind: Literal["query", "passage"], *, background: bool = False) -> Vectors:
        """One unit-length row for each text. Raises ModelError."""


def is_e5(embedder_name: str) -> bool:
    return bool(re.search(r"(^|[/_-])e5([_:-]|$)", embedder_name.lower()))


class Reranker(Protocol):
    @property
    def name(self) -> str: ...

    def score(self, query: str, texts: Sequence[str], *, background: bool = False) -> list[float]:
        """How well each text answers the query, as a logit. Raises ModelError."""


@dataclass(frozen=True)
class Reading:
    start: int
    end: int
    score: float  # the log-odds of these characters being the answer, against the text holding none


class Reader(Protocol):
    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        """The likeliest answer in each text. Raises ModelError."""


@dataclass(frozen=True)
class Judgement:
    """Two probabilities. What they leave is the probability that the premise does not settle the matter."""

    entailment: float
    contradiction: float


class Entailment(Protocol):
    @property
    def multilingual(self) -> bool:
        """False if it reads English only. Raises ModelError if that cannot be learnt."""

    def judge(self, pairs: Sequence[tuple[str, str]], *, background: bool = False) -> list[Judgement]:
        """For each premise and claim, whether the claim follows from the premise. Raises ModelError."""
