"""Whether a block of a document teaches its subject, or is a caption, an aim, an exercise or a link."""

from functools import partial
from pathlib import Path

from rag.classifiers.judging import labels_of
from text.classifier import Classifier

classifier = Classifier(Path(__file__).parent, ("content", "apparatus"))
judge = partial(labels_of, classifier)
