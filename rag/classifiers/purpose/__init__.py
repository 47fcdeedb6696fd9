"""What a message is after. The corpus explains each label."""

from functools import partial
from pathlib import Path
from typing import Literal, get_args

from rag.classifiers.judging import labels_of
from text.classifier import Classifier

Purpose = Literal["question", "fact", "claim", "chat", "summary", "listing"]

classifier = Classifier(Path(__file__).parent, get_args(Purpose))
judge = partial(labels_of, classifier)
