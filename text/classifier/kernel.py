"""Kernel ridge regression on an embedder's vectors: a text scores by its nearness in meaning to labelled examples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inference.encoders import Vectors

SHARPNESS = 2.0
RIDGE = 0.1
MOST_LANDMARKS = 3000


@dataclass(frozen=True)
class KernelModel:
    mean: Vectors  # taken off every vector, since some embedders put all texts close together
    landmarks: NDArray[np.int8]  # the directions of the examples that matter most
    weights: Vectors  # a row for each landmark, and a column for each label

    @classmethod
    def fit(cls, vectors: Vectors, targets: Vectors) -> Self:
        mean = vectors.mean(axis=0)
        examples = _unit(vectors - mean)
        kernel = _kernel(examples, examples)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        influence = np.abs(np.linalg.solve(kernel, targets)).sum(axis=1)

        # Fitting again on the most influential examples alone (Nyström's method) keeps the file small.
        landmarks = _quantised(examples[np.argsort(-influence)[:MOST_LANDMARKS]])
        directions = _unit(landmarks.astype(np.float32))
        features = _kernel(examples, directions).astype(np.float64)
        penalty = RIDGE * _kernel(directions, directions) + 1e-5 * np.eye(len(directions))
        weights = np.linalg.solve(features.T @ features + penalty, features.T @ targets)
        return cls(mean, landmarks, weights.astype(np.float32))

    def scores(self, vectors: Vectors) -> Vectors:
        return _kernel(_unit(vectors - self.mean), self._directions) @ self.weights

    def prepare(self) -> None:
        self.scores(self.mean[np.newaxis])

    @cached_property
    def _directions(self) -> Vectors:
        return _unit(self.landmarks.astype(np.float32))


def _kernel(vectors: Vectors, others: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (vectors @ others.T - 1), dtype=np.float32)


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)


def _quantised(vectors: Vectors) -> NDArray[np.int8]:
    largest = np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-9)
    return np.round(127 * vectors / largest).astype(np.int8)
