"""Small text classifiers, trained on a labelled corpus in the repository. docs/care.md describes the method."""

from text.classifier.classifier import Classifier
from text.classifier.corpus import Corpus, Example, read_corpus
from text.classifier.report import Judge, Scorer, confusion_table, held_out_report

__all__ = ["Classifier", "Corpus", "Example", "Judge", "Scorer", "confusion_table", "held_out_report", "read_corpus"]
