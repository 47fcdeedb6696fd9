"""Asks the classifiers what a message is after, and what a sentence of a reply does."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from django.conf import settings
from django.utils.module_loading import import_string

from common.database import release_connection
from inference.encoders import Vectors
from inference.errors import ModelError
from rag.classifiers import purpose, stance
from rag.classifiers.purpose import Purpose
from rag.classifiers.stance import Stance
from text.classifier import Classifier, Judge, verdicts
from text.classifier.report import Scorer
from text.classifier.verdicts import Scores

logger = logging.getLogger(__name__)

Verdict = TypeVar("Verdict")

LONGEST_TEXT = 400  # characters; no example is nearly so long


def purpose_of(message: str) -> Purpose:
    return cast(Purpose, label_of(purpose.classifier, purpose.judge, message))


def stance_of(sentence: str) -> Stance:
    return cast(Stance, label_of(stance.classifier, stance.judge, sentence))


def label_of(classifier: Classifier, judge: Judge, text: str) -> str:
    if len(text) > LONGEST_TEXT:
        return classifier.labels[0]
    return _by_meaning_if_possible(classifier, lambda scorer: judge([text], scorer)[0])


def scores_of(classifier: Classifier, text: str) -> Scores:
    return _by_meaning_if_possible(classifier, lambda scorer: verdicts.scores_of(classifier, [text], scorer)[0])


def _by_meaning_if_possible(classifier: Classifier, decide: Callable[[Scorer | None], Verdict]) -> Verdict:
    def scores_by_meaning(texts: Sequence[str]) -> Vectors:
        embedder = import_string(settings.JUDGING_EMBEDDER)()
        return classifier.scores_by_meaning(texts, embedder, cache=settings.CONFIG.state)

    release_connection()
    try:
        return decide(scores_by_meaning)
    except ModelError as error:
        logger.info("Labelling by spelling alone: %s", error)
        return decide(None)
