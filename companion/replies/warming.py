"""Loads what every turn needs, so that the first messages after a start do not wait for it."""

from companion.care import concern
from companion.tutor.lessons import gate as lessons
from memory.classifiers import commands, privacy
from rag.classifiers import purpose
from text.language import is_english


def warm_up() -> None:
    for module in (concern, commands, lessons, purpose, privacy):
        module.classifier.load()
    is_english("Hello")
