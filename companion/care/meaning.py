"""Talk of suicide or self-harm that uses none of the plain words, told by its nearness to labelled examples."""

import hashlib
import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Vectors
from memory.learning.words import spelled_out

FOLDER = Path(__file__).parent
SHARPNESS, SMOOTHING = 8.0, 0.1  # of the kernel ridge regression

_fitting = threading.Lock()


def risk(texts: list[str]) -> float:
    """The highest of the texts' scores: about 1 for a crisis, and -1 for ordinary talk. Raises ModelError."""
    model = import_string(settings.CARE_EMBEDDER)()
    with _fitting:
        examples, weights = _fitted(model, model.name)
    return float((_likeness(model.embed(texts, "query"), examples) @ weights).max()) - 1


def labelled() -> tuple[list[str], list[str]]:
    """The examples of crises and of ordinary talk, spelled as messages are."""
    crises, ordinary = (
        [spelled_out(line) for line in (FOLDER / file).read_text("utf-8").splitlines()]
        for file in ("crisis.txt", "ordinary.txt")
    )
    return crises, ordinary


def vectors_file(embedder: str) -> str:
    return f"care-{hashlib.sha256(repr((embedder, *labelled())).encode()).hexdigest()[:16]}.npy"


def _vectors(model: Embedder, name: str, texts: list[str]) -> Vectors:
    """Those of the default embedder are shipped, since making them would hold up the first reply for several seconds."""
    saved = settings.CONFIG.state / vectors_file(name)
    for path in (FOLDER / saved.name, saved):
        with suppress(OSError, ValueError, EOFError):
            return np.load(path).astype(np.float32)
    vectors = model.embed(texts, "query")
    with suppress(OSError):  # they are then embedded again at the next start
        np.save(draft := saved.with_suffix(f".{os.getpid()}.npy"), vectors)
        draft.replace(saved)
    return vectors


@cache
def _fitted(model: Embedder, name: str) -> tuple[Vectors, Vectors]:
    crises, ordinary = labelled()
    examples = _vectors(model, name, crises + ordinary)
    # Ordinary talk is the zero, so that what is like no example counts as ordinary.
    labels = np.array([2.0] * len(crises) + [0.0] * len(ordinary))
    return examples, np.linalg.solve(_likeness(examples, examples) + SMOOTHING * np.eye(len(labels)), labels)


def _likeness(vectors: Vectors, examples: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (vectors @ examples.T - 1))
