"""Tells two kinds of text apart by meaning: kernel ridge regression over the vectors of labelled examples."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Vectors
from search.closeness import stretch

SHARPNESS, SMOOTHING = 4.0, 0.1


class Judge:
    """Each file holds one example to a line. It always uses the built-in embedder, so no text leaves the machine."""

    def __init__(self, yes: Path, *no: Path, spelling: Callable[[str], str]) -> None:
        self._files, self._spelling = (yes, *no), spelling
        self._fitted: dict[str, tuple[Vectors, Vectors]] = {}
        self._fitting = threading.Lock()

    def scores(self, texts: Sequence[str], *, background: bool = False) -> list[float]:
        """About 1 for the first kind, and -1 for the second or for what is like no example. Raises ModelError."""
        model = import_string(settings.JUDGING_EMBEDDER)()
        with self._fitting:
            if (name := model.name) not in self._fitted:
                self._fitted[name] = self._fit(model, background)
        examples, weights = self._fitted[name]
        vectors = model.embed(texts, "query", background=background)
        return (_likeness(vectors, examples, name) @ weights - 1).tolist()

    def examples(self) -> tuple[list[str], list[str]]:
        yes, *no = ([self._spelling(line) for line in file.read_text("utf-8").splitlines()] for file in self._files)
        return yes, [line for lines in no for line in lines]

    def shipped_vectors(self, embedder: str) -> Path:
        """Where they may lie ready, to spare the first reply the wait."""
        digest = hashlib.sha256(repr((embedder, *self.examples())).encode()).hexdigest()[:16]
        return self._files[0].with_name(f"{self._files[0].stem}-{digest}.npy")

    def _fit(self, model: Embedder, background: bool) -> tuple[Vectors, Vectors]:
        yes, no = self.examples()
        examples = self._vectors(model, yes + no, background).astype(np.float32)
        labels = np.array([2.0] * len(yes) + [0.0] * len(no))
        likeness = _likeness(examples, examples, model.name)
        return examples, np.linalg.solve(likeness + SMOOTHING * np.eye(len(labels)), labels)

    def _vectors(self, model: Embedder, texts: list[str], background: bool) -> Vectors:
        shipped = self.shipped_vectors(model.name)
        saved = settings.CONFIG.state / shipped.name
        for path in (shipped, saved):
            with suppress(OSError, ValueError, EOFError):
                return np.load(path)
        vectors = (
            model.embed(texts, "query", background=background).astype(np.float16).astype(np.float32)
        )  # as if shipped
        with suppress(OSError):  # they are then embedded again at the next start
            np.save(draft := saved.with_suffix(f".{os.getpid()}.npy"), vectors)
            draft.replace(saved)
        return vectors


def _likeness(vectors: Vectors, examples: Vectors, embedder: str) -> Vectors:
    return np.exp(SHARPNESS * stretch(embedder) * (vectors @ examples.T - 1), dtype=np.float32)
