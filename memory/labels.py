"""Asks memory's classifiers. They use the built-in embedder and never the chat model, so no text leaves the machine."""

import logging
from collections.abc import Sequence

from django.conf import settings
from django.utils.module_loading import import_string

from common.database import release_connection
from inference.encoders import Vectors
from inference.errors import ModelError
from memory.classifiers import commands, mood
from memory.classifiers.commands import Command
from text.classifier import Classifier
from text.classifier.verdicts import Scores, scores_of

logger = logging.getLogger(__name__)

LONGEST_TEXT = 500  # characters; no example is longer


def scores(classifier: Classifier, texts: Sequence[str], *, background: bool = False) -> list[Scores]:
    """Raises ModelError while the embedder is away. An installation that has none goes by spelling alone."""
    if not texts:
        return []

    def by_meaning(batch: Sequence[str]) -> Vectors:
        embedder = import_string(settings.JUDGING_EMBEDDER)()
        return classifier.scores_by_meaning(batch, embedder, cache=settings.CONFIG.state, background=background)

    openings = [text[:LONGEST_TEXT] for text in texts]
    release_connection()
    try:
        return scores_of(classifier, openings, by_meaning)
    except ModelError as error:
        if not error.permanent:
            raise
        return scores_of(classifier, openings, None)


def scores_now(classifier: Classifier, text: str) -> Scores:
    """For when someone is waiting, and spelling alone is better than no answer."""
    try:
        return scores(classifier, [text])[0]
    except ModelError as error:
        logger.info("Labelling by spelling alone: %s", error)
        return scores_of(classifier, [text[:LONGEST_TEXT]], None)[0]


def command_in(message: str) -> Command:
    if len(message) > LONGEST_TEXT:
        return "none"
    return commands.verdict(scores_now(commands.classifier, message))


def mood_of(message: str) -> str:
    return mood.verdict(scores_now(mood.classifier, message))
