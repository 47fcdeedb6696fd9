"""What memory keeps. Conversations and messages belong to chat, so they appear here as plain ids."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pgvector.django import HalfVectorField

from common.jobs import Job


class Searchable(models.Model):
    """A text and its index share a row, so one transaction writes or erases both."""

    terms = ArrayField(models.TextField(), default=list, editable=False)
    vector = HalfVectorField(null=True, editable=False)
    embedder = models.TextField(blank=True, default="", editable=False)  # who made the vector; "" while it is due

    class Meta:
        abstract = True


class MemoryQuerySet(models.QuerySet["Memory"]):
    def active(self) -> "MemoryQuerySet":
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), status=Memory.Status.ACTIVE)

    def light(self) -> "MemoryQuerySet":
        """Without the index, which is most of a row."""
        return self.defer("vector", "terms")


class Memory(Searchable):
    class Kind(models.TextChoices):
        FACT = "fact", _("Fact")
        PREFERENCE = "preference", _("Preference")
        EVENT = "event", _("Event")
        INSTRUCTION = "instruction", _("Standing instruction")

    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        PENDING = "pending", _("Waiting for approval")
        SUPERSEDED = "superseded", _("Replaced")
        EXPIRED = "expired", _("Expired")

    class Source(models.TextChoices):
        LEARNED = "learned", _("Learned from a chat")
        ASKED = "asked", _("Asked to remember")
        WRITTEN = "written", _("Written by hand")
        IMPORTED = "imported", _("Imported")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memories")
    text = models.TextField()
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.FACT)
    status = models.CharField(max_length=12, choices=Status, default=Status.ACTIVE)
    importance = models.FloatField(default=0.5)
    emotional_weight = models.FloatField(default=0.0)
    slot = models.TextField(blank=True, default="")  # memories in one slot may replace each other
    sensitive_topic = models.TextField(blank=True, default="")  # why it needs, or needed, approval
    happens_on = models.DateField(null=True, blank=True)

    quote = models.TextField(blank=True, default="")
    message_id = models.BigIntegerField(null=True, blank=True)
    conversation_id = models.BigIntegerField(null=True, blank=True)
    source = models.CharField(max_length=12, choices=Source, default=Source.LEARNED)
    agent = models.CharField(max_length=100, blank=True, default="")  # the program that wrote it, if any
    persona_id = models.BigIntegerField(null=True, blank=True)

    tags = ArrayField(models.TextField(), default=list, blank=True)
    pinned = models.BooleanField(default=False)
    local_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    said_at = models.DateTimeField(default=timezone.now)
    last_said_at = models.DateTimeField(default=timezone.now)
    repeats = models.PositiveIntegerField(default=0)
    edited_at = models.DateTimeField(null=True, blank=True)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replaced")
    superseded_at = models.DateTimeField(null=True, blank=True)
    use_count = models.PositiveIntegerField(default=0)
    last_used_at = models.DateTimeField(null=True, blank=True)

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            GinIndex(fields=["terms"], name="memory_terms", fastupdate=False),
            models.Index(fields=["user", "status", "-id"], name="memory_by_status"),
            models.Index(fields=["user", "embedder"], name="memory_by_embedder"),
            models.Index(fields=["user", "slot"], name="memory_by_slot"),
            models.Index(fields=["message_id"], name="memory_by_message"),
            models.Index(fields=["user"], condition=Q(pinned=True) | Q(kind="instruction"), name="memory_standing"),
            models.Index(
                fields=["user"],
                condition=Q(local_only=True) | Q(persona_id__isnull=False) | Q(status="pending"),
                name="memory_protected",
            ),
        ]
        constraints = [
            models.CheckConstraint(condition=~Q(text=""), name="memory_says_something"),
            models.CheckConstraint(
                condition=Q(importance__range=(0, 1), emotional_weight__range=(0, 1)), name="memory_weights_in_range"
            ),
            models.CheckConstraint(
                condition=Q(superseded_by=None) | Q(status="superseded"), name="memory_replaced_is_superseded"
            ),
        ]

    def __str__(self) -> str:
        return f"Memory {self.pk}"

    @property
    def is_protected(self) -> bool:
        """Whether its words must stay in the conversation where they were said."""
        return self.local_only or self.persona_id is not None or self.status == Memory.Status.PENDING


class Mention(models.Model):
    """A message that a memory rests on: the first, or a repeat."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="mentions", db_index=False)
    conversation_id = models.BigIntegerField(db_index=True)
    message_id = models.BigIntegerField(db_index=True)
    quote = models.TextField(blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "message_id"], name="one_mention_per_message")]

    def __str__(self) -> str:
        return f"Mention {self.pk}"


class Utterance(Searchable):
    """Memory's copy of a message. Forgetting cuts words out of it, so nothing has to remember what was forgotten."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="utterances", db_index=False)
    conversation_id = models.BigIntegerField()
    message_id = models.BigIntegerField()
    external_id = models.TextField(blank=True, default="")
    role = models.CharField(max_length=12)
    said_at = models.DateTimeField()

    text = models.TextField(blank=True)  # without secrets and forgotten words
    open_text = models.TextField(blank=True)  # what may leave its conversation; the index is made from this
    screened = models.BooleanField(default=False)  # open_text is less than text
    cut = models.BooleanField(default=False)  # something was forgotten, so models get `text` instead of the message
    erasable = models.BooleanField(default=False)  # the transcript still shows the words that were cut

    learnable = models.BooleanField(default=True)  # false if said while learning was paused
    imported = models.BooleanField(default=False)  # and so distilled only on request
    distilled = models.BooleanField(default=False)

    class Meta:
        indexes = [
            GinIndex(fields=["terms"], name="utterance_terms", fastupdate=False),
            models.Index(fields=["user", "conversation_id", "message_id"], name="utterance_in_order"),
            models.Index(fields=["user", "said_at"], name="utterance_by_time"),
            models.Index(fields=["user", "embedder"], name="utterance_by_embedder"),
            models.Index(fields=["user"], condition=Q(screened=True), name="utterance_screened"),
        ]
        constraints = [models.UniqueConstraint(fields=["user", "message_id"], name="one_utterance_per_message")]

    def __str__(self) -> str:
        return f"Utterance {self.pk}"


class Summary(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="summaries", db_index=False)
    conversation_id = models.BigIntegerField()
    text = models.TextField()
    tenor = models.CharField(max_length=40, blank=True, default="")
    through_message_id = models.BigIntegerField()  # the last message that it covers
    updated_at = models.DateTimeField(default=timezone.now)  # when that message was said

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["user", "conversation_id"], name="one_summary_per_conversation")]

    def __str__(self) -> str:
        return f"Summary {self.pk}"


class Preferences(models.Model):
    class Mode(models.TextChoices):
        ON = "on", _("On")
        PAUSED = "paused", _("Paused")
        OFF = "off", _("Off")

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.ON)
    forgot_at = models.DateTimeField(null=True, editable=False)  # a reply under way then may repeat what went

    class Meta:
        verbose_name_plural = "preferences"

    def __str__(self) -> str:
        return f"Memory preferences of user {self.pk}"


class Distillation(Job):
    task = "memory.tasks.distill"
    queue = "distill"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    conversation_id = models.BigIntegerField(unique=True)
    whole = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Distillation {self.pk}"


class Indexing(Job):
    """Makes the vectors that one user's rows lack."""

    task = "memory.tasks.index"
    queue = "distill"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Indexing {self.pk}"
