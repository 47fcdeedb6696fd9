"""Decides whether a message needs a referral, and words it."""

import logging
from collections.abc import Sequence

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from common.database import release_connection
from companion.accounts.models import SiteSettings
from companion.care.concern import Concern, classifier, judge, judge_by_spelling
from inference.encoders import Vectors
from inference.errors import ModelError

logger = logging.getLogger(__name__)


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
    """The whole reply to a clear crisis, which is always the writer's own. `again` is for a conversation's second."""
    if again:
        opening = _(
            "Thank you for telling me more. It sounds so heavy, and you deserve a real person beside you in this."
        )
        closing = _(
            "Is there someone you could call, or be with, right now? If there is anything near you that you might hurt yourself with, please put some distance between you and it."
        )
    else:
        opening = _(
            "I’m so sorry that you are in this much pain, and I’m glad you said it. You matter, and you don’t have to get through this alone. I’m an AI, so please also talk to a person, now if you can."
        )
        closing = _(
            "If you are in danger or have already hurt yourself, call your emergency number. Would you like to tell me what has been happening?"
        )
    return f"{opening}\n\n**{_helplines()}**\n\n{closing}"


def gentle_referral() -> str:
    return (
        _(
            "I may have misread you, but if you or someone close to you is thinking of suicide or self-harm, you don’t have to be alone with it."
        )
        + f" **{_helplines()}**"
    )


def _helplines() -> str:
    return " ".join(SiteSettings.load().helplines.split())
