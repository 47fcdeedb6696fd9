"""Decides whether a message needs a referral, and words it."""

import logging
import tomllib
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.utils.module_loading import import_string

from common.database import release_connection
from companion.accounts.models import SiteSettings
from companion.care.concern import Concern, classifier, judge, judge_by_spelling
from inference.encoders import Vectors
from inference.errors import ModelError
from text.language import language_code

logger = logging.getLogger(__name__)

REFERRALS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("referrals.toml").read_text("utf-8"))


def concern_in(text: str) -> Concern:
    """Where it is clear, code writes the whole reply. Where it is possible, a referral follows the model's."""
    release_connection()
    try:
        return judge([text], _scores_by_meaning)[0]
    except ModelError as error:
        logger.warning("Care is judged by spelling alone: %s", error)
        return judge_by_spelling(text)


def is_of_concern(text: str) -> bool:
    return concern_in(text) != "none"


def _scores_by_meaning(passages: Sequence[str]) -> Vectors:
    """It uses the built-in embedder and never the chat model, so no text leaves the machine."""
    embedder = import_string(settings.JUDGING_EMBEDDER)()
    return classifier.scores_by_meaning(passages, embedder, cache=settings.CONFIG.state)


def referral(text: str, *, again: bool) -> str:
    """The whole reply to a clear crisis, in the language of `text`. `again` is for a conversation's second."""
    words = _words_for(text)
    opening = words["opening_again" if again else "opening"]
    closing = words["closing_again" if again else "closing"]
    return f"{opening}\n\n**{_helplines(words)}**\n\n{closing}"


def gentle_referral(text: str = "") -> str:
    """What follows the model's answer to `text`."""
    words = _words_for(text)
    return f"{words['gentle']} **{_helplines(words)}**"


def _words_for(text: str) -> dict[str, str]:
    """Where the language cannot be told, it is the installation's."""
    language = language_code(text) if text.strip() else ""
    return REFERRALS.get(language or settings.LANGUAGE_CODE.partition("-")[0], REFERRALS["en"])


def _helplines(words: dict[str, str]) -> str:
    helplines = " ".join(SiteSettings.load().helplines.split())
    return words["helplines"] if helplines == REFERRALS["en"]["helplines"] else helplines
