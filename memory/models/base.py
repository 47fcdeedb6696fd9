"""What memories and past messages have in common."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from pgvector.django import HalfVectorField

from search.terms import terms as terms_of


class Searchable(models.Model):
    """A text and its index share a row, so one transaction writes or erases both."""

    terms = ArrayField(models.TextField(), default=list, editable=False)
    vector = HalfVectorField(null=True, editable=False)
    embedder = models.TextField(blank=True, default="", editable=False)  # who made the vector; "" while it is due

    class Meta:
        abstract = True

    def index_anew(self, text: str) -> None:
        """Set the terms, and leave the vector due. Nothing is saved."""
        self.terms = terms_of(text)
        self.vector = None
        self.embedder = ""


class Reach(models.IntegerChoices):
    """How far a text may travel. The higher, the less."""

    OPEN = 0
    CONVERSATION = 1  # only to a model, and only in its own conversation
    LOCAL_MODEL = 2  # the same, but not to a remote model
    NOWHERE = 3
