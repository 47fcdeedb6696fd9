"""The work that memory does in the background."""

from django.conf import settings
from django.db import models

from common.jobs import Job, Priority


class Distillation(Job):
    task = "memory.tasks.distill"
    queue = "distill"
    # What was just said goes before a history that is being imported.
    priority = models.Case(models.When(whole=False, then=Priority.AWAITED.value), default=Priority.USUAL.value)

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


class TidyUp(Job):
    """Looks through one user's memories for junk and doubles. It only proposes."""

    task = "memory.tasks.tidy"
    queue = "distill"

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    last_memory_id = models.BigIntegerField(default=0)  # where to carry on after a restart
    proposals = models.JSONField(default=list)  # pairs of ids: a memory, and the one that it doubles or null for junk

    def __str__(self) -> str:
        return f"Tidy-up {self.pk}"
