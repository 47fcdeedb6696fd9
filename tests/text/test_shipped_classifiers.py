from importlib import import_module

import pytest

from companion.training import CLASSIFIERS
from inference.catalogue import ENCODERS


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_shipped_weights_fit_the_corpus_and_the_default_embedder(name):
    classifier = import_module(CLASSIFIERS[name]).classifier
    assert not classifier.is_stale(), f"Run ./run train {name}"
    assert classifier.trained_with == ENCODERS["embedder"], f"Run ./run train {name}"
