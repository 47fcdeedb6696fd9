"""Ridge regression on hashed character n-grams. It knows only spellings that it has seen, but needs no other model."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inference.encoders import Vectors

BUCKET_BITS = 17
BUCKETS = 2**BUCKET_BITS
LONGEST_NGRAM = 6
RIDGE = 0.3
SOLVER_STEPS = 60
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing, which mixes best into the top bits


@dataclass(frozen=True)
class NgramModel:
    weights: NDArray[np.float16]  # a row for each bucket, and a column for each label

    @classmethod
    def fit(cls, texts: Sequence[str], targets: Vectors) -> Self:
        # The matrix of texts by buckets is nearly empty, so only its filled cells are listed.
        found = [buckets_of(text) for text in texts]
        rows = np.repeat(np.arange(len(texts)), [len(buckets) for buckets in found])
        columns = np.concatenate(found)
        rarity = np.log(len(texts) / (1 + np.bincount(columns, minlength=BUCKETS))) + 1
        rarity /= rarity[columns].mean()
        values = rarity[columns] / np.sqrt(np.bincount(rows)[rows])

        def to_buckets(by_text: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.bincount(columns, values * by_text[rows], BUCKETS).astype(np.float64)

        def gram_times(by_text: NDArray[np.float64]) -> NDArray[np.float64]:
            return np.bincount(rows, values * to_buckets(by_text)[columns], len(texts)) + RIDGE * by_text

        weights = [rarity * to_buckets(_conjugate_gradient(gram_times, target)) for target in targets.T]
        return cls(np.stack(weights, axis=1).astype(np.float16))

    def scores(self, texts: Sequence[str]) -> Vectors:
        scores = np.zeros((len(texts), self.weights.shape[1]), np.float32)
        for row, text in enumerate(texts):
            buckets = buckets_of(text)
            scores[row] = self.weights[buckets].sum(axis=0, dtype=np.float32) / np.sqrt(len(buckets))
        return scores


def buckets_of(text: str) -> NDArray[np.int64]:
    """The distinct buckets of the text's n-grams. There is always at least one."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "").replace("'", "").split()
    padded = f" {' '.join(words)} "
    characters = np.frombuffer(padded.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    hashes = characters * _MULTIPLIER
    of_each_length = [hashes]
    for length in range(2, LONGEST_NGRAM + 1):
        hashes = (hashes[:-1] ^ characters[length - 1 :]) * _MULTIPLIER
        of_each_length.append(hashes)
    return np.unique(np.concatenate(of_each_length) >> np.uint64(64 - BUCKET_BITS)).astype(np.int64)


def _conjugate_gradient(
    times: Callable[[NDArray[np.float64]], NDArray[np.float64]], target: Vectors
) -> NDArray[np.float64]:
    """Solves `times(solution) = target`, without ever holding the matrix."""
    solution = np.zeros(len(target))
    residual = direction = target.astype(np.float64)
    for _ in range(SOLVER_STEPS):
        error = residual @ residual
        if error < 1e-8:
            break
        product = times(direction)
        step = error / (direction @ product)
        solution = solution + step * direction
        residual = residual - step * product
        direction = residual + (residual @ residual) / error * direction
    return solution
