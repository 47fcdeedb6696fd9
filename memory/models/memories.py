"""What is known about a user, the requests to forget it, and whether they want it kept at all."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.models.base import Reach, Searchable


class Forgetting(models.Model):
    """A request in a chat to forget. It holds ids, and no words."""

    class Scope(models.TextChoices):
        NAMED = "named"
        LAST = "last"  # the message before, so what that replaced comes back
        EVERYTHING = "everything"

    class State(models.TextChoices):
        ASKED = "asked"  # "everything" waits for a yes
        UNDOABLE = "undoable"
        UNDONE = "undone"
        ERASED = "erased"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="forgettings")
    conversation_id = models.BigIntegerField()
    message_id = models.BigIntegerField(unique=True)  # the request
    scope = models.CharField(max_length=12, choices=Scope, default=Scope.NAMED)
    state = models.CharField(max_length=12, choices=State)
    message_ids = ArrayField(models.BigIntegerField(), default=list)  # those that it withholds
    memory_count = models.PositiveIntegerField(default=0)
    undo_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Forgetting {self.pk}"

    @property
    def found_nothing(self) -> bool:
        """Then it withholds only the request itself."""
        return self.scope != self.Scope.EVERYTHING and self.message_ids == [self.message_id] and not self.memory_count

    @property
    def can_be_undone(self) -> bool:
        return self.state == self.State.UNDOABLE and self.undo_until is not None and self.undo_until > timezone.now()


class MemoryQuerySet(models.QuerySet["Memory"]):
    def active(self) -> "MemoryQuerySet":
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), status=Memory.Status.ACTIVE)

    def light(self) -> "MemoryQuerySet":
        """Without the index, which is most of a row."""
        return self.defer("vector", "terms")


class Remembered(models.Manager["Memory"]):
    """Leaves out what is being forgotten, so that no listing has to."""

    def get_queryset(self) -> models.QuerySet["Memory"]:
        return super().get_queryset().filter(forgetting=None)


MemoryManager = Remembered.from_queryset(MemoryQuerySet)


class Memory(Searchable):
    PROTECTED = Q(local_only=True) | Q(persona_id__isnull=False) | Q(status="pending")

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
    slot = models.TextField(blank=True, default="")  # ":name", ":diet" and ":allergy" are given to every reply
    labelled = models.BooleanField(default=False, db_default=False)  # whether the classifier has chosen its slot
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
    forgetting = models.ForeignKey(Forgetting, models.SET_NULL, null=True, editable=False, related_name="memories")

    objects = MemoryManager()
    with_forgotten = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            GinIndex(fields=["terms"], name="memory_terms", fastupdate=False),
            models.Index(fields=["user", "status", "-id"], name="memory_by_status"),
            # In the order of My memories, which it also counts without reading a row.
            models.Index(
                fields=["user", "status", "-pinned", "kind", "-id"], condition=Q(forgetting=None), name="memory_listed"
            ),
            models.Index(
                fields=["user", "expires_at"],
                condition=Q(status="active", expires_at__isnull=False),
                name="memory_expiring",
            ),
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
    def reach(self) -> int:
        """How far the messages that say it, and the replies that were given it, may travel."""
        if self.forgetting_id:
            return Reach.NOWHERE
        if self.local_only:
            return Reach.LOCAL_MODEL
        if self.persona_id is not None or self.status == Memory.Status.PENDING:
            return Reach.CONVERSATION
        return Reach.OPEN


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


class Preferences(models.Model):
    class Mode(models.TextChoices):
        ON = "on", _("On")
        PAUSED = "paused", _("Paused")
        OFF = "off", _("Off")

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.ON)

    class Meta:
        verbose_name_plural = "preferences"

    def __str__(self) -> str:
        return f"Memory preferences of user {self.pk}"
