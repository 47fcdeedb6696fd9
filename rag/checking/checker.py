"""Decides whether sources support a sentence."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.conf import settings
from django.utils.module_loading import import_string

from inference.errors import ModelError
from rag.checking.meaning import Meanings
from rag.checking.weighing import Claim, Verdict, Weighing
from rag.checking.wording import plain, shared_words, spelled_out
from rag.excerpts import Excerpt, is_heading
from search.encoders import entailment
from search.language import ENGLISH, language_of
from text.numbers import numbers

logger = logging.getLogger(__name__)

# Closeness in meaning, from 0 to 1.
RELATED = 0.2
SAME_SUBJECT = 0.3  # the model also calls unrelated sentences contradictions, so only a close one counts

LONGEST_CLAIM = 1000  # characters; the model would not read to the end of a longer one
LONGEST_REMARK = 80
_QUESTION = re.compile(r"[?？؟][\"'”’»)]*$")
_OPENING = re.compile(r"([^,:;，：—–]{1,60})(?:[,:;—–] |[，：—])\s*")


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    excerpts: Sequence[Excerpt] = ()  # what supports or contradicts the sentence, best first
    nearest: Excerpt | None = None  # the source sentence closest in meaning, if any is close
    closeness: float = 0.0  # of the nearest, from 0 to 1
    problem: str = ""  # why it is unchecked, if a model was away


class Checker:
    """The list of excerpts may change between calls."""

    def __init__(self, excerpts: Sequence[Excerpt], question: str = "", *, background: bool = False) -> None:
        self._excerpts = excerpts
        self._question = question
        self._background = background

    def check(self, sentence: str, before: str = "") -> Check:
        """`before` is the text that precedes the sentence. While a model is away, every sentence is unchecked."""
        try:
            return self._check(plain(sentence), before[-LONGEST_CLAIM:])
        except ModelError as error:
            logger.warning("Leaving a sentence unchecked: %s", error)
            return Check("unchecked", problem=str(error))

    def check_or_raise(self, sentence: str, before: str = "") -> Check:
        """For work that can wait until a model is back. Raises ModelError."""
        check = self.check(sentence, before)
        if check.problem:
            raise ModelError(check.problem)
        return check

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(import_string(settings.CHECKING_EMBEDDER)(), self._background)

    def _check(self, text: str, before: str) -> Check:
        is_prose = any(map(str.isalnum, text)) and not text.startswith("#") and not _QUESTION.search(text)
        if not is_prose or len(text) > LONGEST_CLAIM:
            return Check("unchecked")
        sources = [excerpt for excerpt in self._excerpts if not is_heading(excerpt)]
        claim = self._without_remarks(text, [spelled_out(source) for source in sources])
        if not claim:
            return Check("unchecked")
        closeness = self._rank(claim, before or self._question, sources)
        ranked = [source for source in closeness if closeness[source] >= RELATED]
        nearest = ranked[0] if ranked and closeness[ranked[0]] >= SAME_SUBJECT else None
        if not entailment().multilingual:
            if any(language_of(one) != ENGLISH for one in [claim, *(source.passage for source in ranked[:1])]):
                return Check("unchecked", nearest=nearest)
        if not ranked:
            return Check("unsupported")
        weighing = Weighing(Claim(claim, self._question, before), ranked, sources, self._background)
        verdict, excerpts = weighing.decide()
        if verdict == "contradicted" and max(closeness[excerpt] for excerpt in excerpts) < SAME_SUBJECT:
            return Check("unsupported", nearest=nearest)
        return Check(verdict, excerpts, nearest, closeness[ranked[0]])

    def _without_remarks(self, text: str, sources: list[str]) -> str:
        """What is left once openings such as "No," and "According to the text," are gone. It may be nothing."""

        def is_remark(words: str) -> bool:
            return len(words) <= LONGEST_REMARK and not numbers(words) and self._meanings.is_remark(words, sources)

        opening = _OPENING.match(text)
        while opening and is_remark(opening[1]):
            text = text[opening.end() :]
            opening = _OPENING.match(text)
        return "" if not text or is_remark(text.rstrip(".!:")) else text

    def _rank(self, claim: str, context: str, sources: list[Excerpt]) -> dict[Excerpt, float]:
        """Each source's closeness to the claim, the likeliest evidence first."""
        texts = [spelled_out(source) for source in sources]
        closeness = self._meanings.closeness(claim, texts)
        scores = [
            close + 0.5 * shared_words(claim, text) + 0.1 * shared_words(context[-200:], text)
            for close, text in zip(closeness, texts, strict=True)
        ]
        order = sorted(range(len(sources)), key=lambda index: -scores[index])
        return {sources[index]: max(closeness[index], shared_words(claim, texts[index])) for index in order}
