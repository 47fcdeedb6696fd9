"""Asks the classifiers what a message is after, and what a sentence of a reply does."""

import logging
from collections.abc import Sequence
from typing import cast

from django.conf import settings
from django.utils.module_loading import import_string

from common.database import release_connection
from inference.encoders import Vectors
from inference.errors import ModelError
from rag.classifiers import purpose, stance
from rag.classifiers.judging import labels_of
from rag.classifiers.purpose import Purpose
from rag.classifiers.stance import Stance
from text.classifier import Classifier

logger = logging.getLogger(__name__)

LONGEST_TEXT = 400  # characters; no example is nearly so long


def purpose_of(message: str) -> Purpose:
    return cast(Purpose, _label(purpose.classifier, message))


def stance_of(sentence: str) -> Stance:
    return cast(Stance, _label(stance.classifier, sentence))


def _label(classifier: Classifier, text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return classifier.labels[0]

    def scores_by_meaning(texts: Sequence[str]) -> Vectors:
        embedder = import_string(settings.JUDGING_EMBEDDER)()
        return classifier.scores_by_meaning(texts, embedder, cache=settings.CONFIG.state)

    release_connection()
    try:
        return labels_of(classifier, [text], scores_by_meaning)[0]
    except ModelError as error:
        logger.info("Labelling by spelling alone: %s", error)
        return labels_of(classifier, [text], None)[0]
