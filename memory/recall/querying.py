"""A text to search a user's memory with. It is embedded once at most, and does without an encoder that is away."""

import logging
from collections.abc import Sequence
from functools import cached_property

from django.db.models import Case, Expression, F, FloatField, OrderBy, Value, When
from pgvector import HalfVector
from pgvector.django import MaxInnerProduct

from common.database import release_connection
from inference.errors import ModelError
from search.closeness import stretch
from search.encoders import embedder
from search.reranking import relevance

logger = logging.getLogger(__name__)

LONGEST = 600


class Query:
    def __init__(self, user_id: int, text: str, *, private: bool = False) -> None:
        """A private text is never sent to a remote embedder."""
        self.user_id, self.private = user_id, private
        self.text = text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"

    @property
    def has_vector(self) -> bool:
        return self._embedded is not None

    @cached_property
    def _embedded(self) -> tuple[str, HalfVector] | None:
        try:
            model = embedder()
            if not self.text.strip() or (self.private and model.remote):
                return None
            release_connection()
            return model.name, HalfVector(model.embed([self.text], "query")[0])
        except ModelError as error:
            logger.warning("Recalling by keyword alone: %s", error)
            return None

    def closeness(self) -> Expression:
        """A row's `search.closeness`: null where its vector is missing or another embedder's."""
        if not self._embedded:
            return Value(None, FloatField())
        name, vector = self._embedded
        cosine = -1.0 * MaxInnerProduct("vector", vector)
        return Case(When(embedder=name, then=1.0 - stretch(name) * (1.0 - cosine)), output_field=FloatField())

    def closest_first(self) -> OrderBy:
        return F("closeness").desc(nulls_last=True) if self._embedded else F("pk").desc()

    def rerank(self, texts: Sequence[str]) -> list[float] | None:
        """None unless every text has a logit."""
        release_connection()
        logits = [logit for logit in relevance(self.text, texts) if logit is not None]
        return logits if texts and len(logits) == len(texts) else None
