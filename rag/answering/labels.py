"""Two small classifiers: what a message is after, and what a sentence of a reply does."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast, get_args

from django.conf import settings
from django.utils.module_loading import import_string

from common.database import release_connection
from inference.errors import ModelError
from text.classifier import Classifier

logger = logging.getLogger(__name__)

# Each corpus explains its labels. The first of each is the default.
Purpose = Literal["question", "fact", "claim", "chat", "summary", "listing"]
Stance = Literal["statement", "unknown", "denial"]

purposes = Classifier(Path(__file__).with_name("purpose"), get_args(Purpose))
stances = Classifier(Path(__file__).with_name("stance"), get_args(Stance))

SHARE_OF_SPELLING = 0.4  # in a score; the rest is meaning
LEAST_SCORE = 0.5
LONGEST_TEXT = 400  # characters; no example is nearly so long


def purpose_of(message: str) -> Purpose:
    return cast(Purpose, _label(purposes, message))


def stance_of(sentence: str) -> Stance:
    return cast(Stance, _label(stances, sentence))


def _label(classifier: Classifier, text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return classifier.labels[0]
    scores = classifier.scores_by_spelling([text])[0]
    release_connection()
    try:
        embedder = import_string(settings.JUDGING_EMBEDDER)()
        by_meaning = classifier.scores_by_meaning([text], embedder, cache=settings.CONFIG.state)[0]
    except ModelError as error:
        logger.info("Labelling by spelling alone: %s", error)
    else:
        scores = SHARE_OF_SPELLING * scores + (1 - SHARE_OF_SPELLING) * by_meaning
    return best_label(classifier.labels, scores.tolist())


def best_label(labels: Sequence[str], scores: Sequence[float]) -> str:
    score, label = max(zip(scores, labels[1:], strict=True))
    return label if score >= LEAST_SCORE else labels[0]
