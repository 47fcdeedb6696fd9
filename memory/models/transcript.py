"""Memory's copy of past conversations."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memory.models.base import Reach, Searchable


class UtteranceQuerySet(models.QuerySet["Utterance"]):
    def withheld(self) -> "UtteranceQuerySet":
        """Those of which something must stay in its conversation."""
        partly = ~Q(private_spans=[]) & ~Q(open_text=F("text"))
        return self.filter(Q(reach__gt=Reach.OPEN) | Q(cut=True) | partly)

    def light(self) -> "UtteranceQuerySet":
        return self.defer("vector", "terms")


class Utterance(Searchable):
    """Memory's copy of a message, with where it came from and how far it may travel."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="utterances", db_index=False)
    conversation_id = models.BigIntegerField()
    message_id = models.BigIntegerField()
    external_id = models.TextField(blank=True, default="")
    role = models.CharField(max_length=12)
    said_at = models.DateTimeField()

    text = models.TextField(blank=True)  # without secrets and forgotten words
    open_text = models.TextField(blank=True)  # what may leave its conversation; the index is made from this
    screened = models.BooleanField(default=False)  # it has been read for secrets and private matters
    private_spans = models.JSONField(default=list, db_default=[])  # where in `text` the private matters are
    personal = models.BooleanField(default=False, db_default=False)  # it seems to tell of the user's life
    cut = models.BooleanField(default=False)  # words were taken out, so models get `text` instead of the message
    erasable = models.BooleanField(default=False)  # the transcript still shows the words that were cut

    # The origin of a reply.
    answers = models.BigIntegerField(null=True)
    given_messages = ArrayField(models.BigIntegerField(), default=list, db_default=[])
    given_memories = ArrayField(models.BigIntegerField(), default=list, db_default=[])

    limit = models.PositiveSmallIntegerField(choices=Reach, default=Reach.OPEN, db_default=0)  # its own, for good
    reach = models.PositiveSmallIntegerField(choices=Reach, default=Reach.OPEN, db_default=0)  # with its origin's
    hidden = models.BooleanField(default=False, db_default=False)  # another version of the message is shown

    learnable = models.BooleanField(default=True)  # false if said while learning was paused
    imported = models.BooleanField(default=False)  # and so distilled only on request
    distilled = models.BooleanField(default=False)

    objects = UtteranceQuerySet.as_manager()

    class Meta:
        indexes = [
            GinIndex(fields=["terms"], name="utterance_terms", fastupdate=False),
            models.Index(fields=["user", "conversation_id", "message_id"], name="utterance_in_order"),
            models.Index(fields=["user", "said_at"], name="utterance_by_time"),
            models.Index(fields=["user", "embedder"], name="utterance_by_embedder"),
            models.Index(fields=["user"], condition=Q(screened=False), name="utterance_unscreened"),
            models.Index(fields=["user"], condition=Q(erasable=True), name="utterance_erasable"),
        ]
        constraints = [models.UniqueConstraint(fields=["user", "message_id"], name="one_utterance_per_message")]

    def __str__(self) -> str:
        return f"Utterance {self.pk}"

    @property
    def is_withheld(self) -> bool:
        return self.reach > Reach.OPEN or self.cut or (bool(self.private_spans) and self.open_text != self.text)


class Summary(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="summaries", db_index=False)
    conversation_id = models.BigIntegerField()
    text = models.TextField()
    theme = models.CharField(max_length=120, blank=True, default="", db_default="")  # empty until the model has written
    corrected = models.BooleanField(default=False, db_default=False)  # by the user, so no model writes it again
    tenor = models.CharField(max_length=40, blank=True, default="")
    through_message_id = models.BigIntegerField()  # the last message that it covers
    updated_at = models.DateTimeField(default=timezone.now)  # when that message was said

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["user", "conversation_id"], name="one_summary_per_conversation")]

    def __str__(self) -> str:
        return f"Summary {self.pk}"
