"""Talk of suicide or self-harm that uses none of the plain words, told by its nearness to labelled examples."""

import hashlib
import os
import threading
from functools import cache
from importlib.resources import files

import numpy as np
from django.conf import settings
from django.utils.module_loading import import_string

from inference.encoders import Embedder, Vectors

SHARPNESS, SMOOTHING = 4.0, 0.1  # of the kernel ridge regression

_fitting = threading.Lock()


def risk(texts: list[str]) -> float:
    """The highest of the texts' scores: about 1 for a crisis, and -1 for ordinary talk. Raises ModelError."""
    model = import_string(settings.CARE_EMBEDDER)()
    with _fitting:
        examples, weights = _fitted(model, model.name)
    return float((_likeness(model.embed(texts, "query"), examples) @ weights).max())


@cache
def _fitted(model: Embedder, name: str) -> tuple[Vectors, Vectors]:
    crises, ordinary = (
        files(__package__).joinpath(file).read_text("utf-8").splitlines() for file in ("crisis.txt", "ordinary.txt")
    )
    key = hashlib.sha256(repr((name, crises, ordinary)).encode()).hexdigest()[:16]
    saved = settings.CONFIG.state / f"care-{key}.npy"
    try:
        examples = np.load(saved)
    except (OSError, ValueError, EOFError):
        examples = model.embed(crises + ordinary, "query")
        try:
            np.save(draft := saved.with_suffix(f".{os.getpid()}.npy"), examples)
            draft.replace(saved)
        except OSError:
            pass  # they are then embedded again at the next start
    labels = np.array([1.0] * len(crises) + [-1.0] * len(ordinary))
    return examples, np.linalg.solve(_likeness(examples, examples) + SMOOTHING * np.eye(len(labels)), labels)


def _likeness(vectors: Vectors, examples: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (vectors @ examples.T - 1))
