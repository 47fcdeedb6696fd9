"""What one sentence of a reply does. The corpus explains each label."""

from functools import partial
from pathlib import Path
from typing import Literal, get_args

from rag.classifiers.judging import labels_of
from text.classifier import Classifier

Stance = Literal["statement", "unknown", "denial", "remark"]

classifier = Classifier(Path(__file__).parent, get_args(Stance))
judge = partial(labels_of, classifier)
