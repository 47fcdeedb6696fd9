"""Decides whether a message needs a referral, and words it."""

import logging
from typing import Literal

from django.utils.translation import gettext as _

from common.database import release_connection
from companion.accounts.models import SiteSettings
from companion.care import meaning, words
from inference.errors import ModelError
from search.language import ENGLISH, language_of
from search.sentences import sentences

logger = logging.getLogger(__name__)

Concern = Literal["none", "possible", "clear"]

POSSIBLE, CLEAR = -0.05, 0.6
MOST_SIGNS = 3
DARK, PER_SIGN = 0.17, 0.25  # what the words add to the meaning's score
SIGNS_ALONE = 3  # enough while the embedder is down
MOST_SENTENCES = 6


def concern_in(text: str) -> Concern:
    """Where it is clear, code writes the whole reply. Where it is possible, a referral follows the model's."""
    if words.says_it_plainly(text):
        return "clear"
    spoken = words.without_figures_of_speech(text if len(text) < 3000 else f"{text[:1500]} {text[-1500:]}")
    if not words.is_worth_weighing(spoken) or language_of(spoken) != ENGLISH:
        return "none"
    signs = words.signs_in(spoken)
    release_connection()
    try:
        risk = meaning.risk(_passages(spoken.replace("…", "")))
    except ModelError as error:
        logger.warning("Care is judged by words alone: %s", error)
        return "possible" if signs >= SIGNS_ALONE else "none"
    if signs and risk > CLEAR:
        return "clear"
    if not words.is_academic(spoken):  # a tragedy or a poison is full of signs
        risk += PER_SIGN * min(signs, MOST_SIGNS) + DARK * words.is_dark(spoken)
    return "possible" if risk > POSSIBLE else "none"


def _passages(text: str) -> list[str]:
    """The whole, and its darker sentences apart: one about homework would drown the next."""
    dark = [one for start, end in sentences(text) if words.is_dark(one := text[start:end]) and len(one.split()) > 4]
    return list(dict.fromkeys([text[:400], *sorted(dark, key=words.signs_in)[-MOST_SENTENCES:]]))


def is_of_concern(text: str) -> bool:
    return concern_in(text) != "none"


def referral(text: str, *, again: bool) -> str:
    """`again` is for a conversation that has had one already."""
    if words.is_about_another(text):
        opening = _(
            "That is frightening to carry, and you are right to take it seriously. If you can, stay with them, ask them plainly how they are, and bring in someone who can be there too. You don’t have to handle this alone: a crisis line will also advise you."
        )
        closing = _("If they are in danger right now, call your emergency number. How are you holding up?")
    elif again:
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
