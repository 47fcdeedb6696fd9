"""A corpus with its trained weights: training them, loading them, and scoring texts."""

import logging
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from inference.encoders import Embedder, Vectors
from text.classifier.corpus import Corpus, read_corpus
from text.classifier.kernel import KernelModel
from text.classifier.ngrams import NgramModel

logger = logging.getLogger(__name__)

TEXTS_AT_ONCE = 512


class Classifier:
    """Its folder holds `corpus/` and `weights.npz`. It is safe to share between threads.

    The first label is the default, which a text unlike any example gets. Scores have a row for each text and a column
    for each other label, and are near 1 where the label fits and near 0 where it does not.
    """

    def __init__(self, folder: Path, labels: Sequence[str]) -> None:
        self.labels = labels
        self.weights_file = folder / "weights.npz"
        self._folder = folder
        self._kernel_models: dict[str, KernelModel] = {}
        self._fitting = threading.Lock()

    def corpus(self) -> Corpus:
        return read_corpus(self._folder / "corpus", self.labels)

    def train(self, embedder: Embedder) -> None:
        """Write the weights that are shipped."""
        corpus = self.corpus()
        texts = [example.text for example in corpus.training]
        np.savez_compressed(
            self.weights_file,
            digest=corpus.digest,
            embedder=embedder.name,
            ngrams=NgramModel.fit(texts, self._targets(corpus)).weights,
            **asdict(self._fit_kernel_model(corpus, embedder)),
        )
        self._kernel_models.clear()
        self.__dict__.pop("_shipped", None)
        self.__dict__.pop("_shipped_kernel_model", None)

    @property
    def trained_with(self) -> str:
        """The name of the embedder that the shipped weights fit."""
        return str(self._shipped["embedder"])

    def is_stale(self) -> bool:
        return str(self._shipped["digest"]) != self.corpus().digest

    def load(self) -> None:
        """Read the shipped weights now, so that the first text need not wait for them."""
        self._shipped_kernel_model.prepare()

    def scores_by_spelling(self, texts: Sequence[str]) -> Vectors:
        return NgramModel(self._shipped["ngrams"]).scores(texts)

    def scores_by_meaning(
        self, texts: Sequence[str], embedder: Embedder, *, cache: Path | None = None, background: bool = False
    ) -> Vectors:
        """An embedder other than the shipped one is fitted at first use, and kept in `cache`. Raises ModelError."""
        model = self._kernel_model(embedder, cache)
        scores = np.zeros((len(texts), len(self.labels) - 1), np.float32)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            batch = slice(start, start + TEXTS_AT_ONCE)
            scores[batch] = model.scores(embedder.embed(texts[batch], "query", background=background))
        return scores

    @cached_property
    def _shipped(self) -> dict[str, np.ndarray]:
        return _read_arrays(self.weights_file)

    @cached_property
    def _shipped_kernel_model(self) -> KernelModel:
        return _kernel_model_from(self._shipped)

    def _kernel_model(self, embedder: Embedder, cache: Path | None) -> KernelModel:
        name = embedder.name
        if name == self.trained_with:
            return self._shipped_kernel_model
        with self._fitting:
            if name not in self._kernel_models:
                self._kernel_models[name] = self._load_or_fit(embedder, cache)
            return self._kernel_models[name]

    def _load_or_fit(self, embedder: Embedder, cache: Path | None) -> KernelModel:
        corpus = self.corpus()
        if cache is None:
            return self._fit_kernel_model(corpus, embedder)
        key = sha256(f"{corpus.digest} {embedder.name}".encode()).hexdigest()[:16]
        path = cache / f"{self._folder.name}-{key}.npz"
        with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile):  # it is absent or damaged
            return _kernel_model_from(_read_arrays(path))
        logger.info("Fitting the %s classifier to %s, which is needed once.", self._folder.name, embedder.name)
        model = self._fit_kernel_model(corpus, embedder)
        try:
            draft = path.with_suffix(f".{os.getpid()}.npz")
            np.savez(draft, **asdict(model))
            draft.replace(path)
        except OSError as error:
            logger.warning("The %s classifier will be fitted again at the next start: %s", self._folder.name, error)
        return model

    def _fit_kernel_model(self, corpus: Corpus, embedder: Embedder) -> KernelModel:
        vectors = embedder.embed([example.text for example in corpus.training], "query")
        return KernelModel.fit(vectors, self._targets(corpus))

    def _targets(self, corpus: Corpus) -> Vectors:
        labels = np.array([example.label for example in corpus.training])
        return np.column_stack([labels == label for label in self.labels[1:]]).astype(np.float32)


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file:
        return dict(np.load(file))


def _kernel_model_from(arrays: dict[str, np.ndarray]) -> KernelModel:
    return KernelModel(arrays["mean"], arrays["landmarks"], arrays["weights"])
