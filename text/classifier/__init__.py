"""Small text classifiers, trained on a labelled corpus in the repository. docs/care.md describes the method."""

from text.classifier.classifier import Classifier
from text.classifier.corpus import Corpus, Example, read_corpus
from text.classifier.report import confusion_table

__all__ = ["Classifier", "Corpus", "Example", "confusion_table", "read_corpus"]
