"""How well a text answers a query, as a logit on one scale whatever their languages."""

import logging
from collections.abc import Sequence

import numpy as np

from inference.encoders import Reranker
from inference.errors import ModelError
from search.encoders import multilingual_reranker, reranker
from search.language import ENGLISH, language_of
from text.language import SAMPLE, is_english

logger = logging.getLogger(__name__)

# Logits of the multilingual reranker, and those that the English one gives to texts that are as relevant.
MULTILINGUAL_LOGITS = (-7.0, -3.5, -1.0, 4.0, 11.0)
ENGLISH_LOGITS = (-11.0, -9.0, 0.5, 5.0, 11.0)


def relevance(query: str, texts: Sequence[str]) -> list[float | None]:
    """None for a text whose reranker is away.

    The English reranker is twice as fast, but ruins the order of anything else.
    """
    asks_in_english = _is_english(query)
    english = [text for text in texts if asks_in_english and _is_english(text)]
    others = [text for text in texts if text not in english]
    logits = _logits(reranker(), query, english)
    for text, logit in _logits(multilingual_reranker(), query, others).items():
        logits[text] = float(np.interp(logit, MULTILINGUAL_LOGITS, ENGLISH_LOGITS))
    return [logits.get(text) for text in texts]


def _is_english(text: str) -> bool:
    """The detector reads only an opening, which in a passage is its title."""
    middle = text[max(len(text) - SAMPLE, 0) // 2 :]
    return language_of(text) == ENGLISH and (is_english(middle) or is_english(text))


def _logits(model: Reranker, query: str, texts: list[str]) -> dict[str, float]:
    if not texts:
        return {}
    try:
        return dict(zip(texts, model.score(query, texts), strict=True))
    except ModelError as error:
        logger.warning("Going without a reranker: %s", error)
        return {}
