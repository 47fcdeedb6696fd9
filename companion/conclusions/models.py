from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.jobs import Job
from companion.accounts.models import User
from memory.models import Searchable


class Conclusion(Job, Searchable):
    """What a cited answer worked out. Its index is of the question."""

    class Stale(models.TextChoices):
        CHANGED = "changed", _("A source changed or was deleted")
        WRONG = "wrong", _("You marked it wrong")
        UNCHECKED = "unchecked", _("Waiting to be checked")
        UNSUPPORTED = "unsupported", _("Its sources do not support it")

    task = "companion.conclusions.tasks.conclude"
    queue = "distill"

    user = models.ForeignKey(User, models.CASCADE, related_name="conclusions")
    answer = models.OneToOneField("chat.Message", models.CASCADE, related_name="conclusion")
    question = models.TextField(blank=True, default="")
    text = models.TextField(blank=True, default="")  # the supported sentences
    stale = models.CharField(max_length=12, choices=Stale, blank=True, default="")
    correction = models.TextField(blank=True, default="")
    shared_with = models.ManyToManyField("auth.Group", related_name="+", blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Conclusion {self.pk}"


class KeyFact(models.Model):
    """One sentence of a document that a conclusion rests on."""

    conclusion = models.ForeignKey(Conclusion, models.CASCADE, related_name="facts")
    document = models.ForeignKey("rag.Document", models.CASCADE, related_name="+")
    passage = models.ForeignKey("rag.Passage", models.CASCADE, related_name="+")
    page = models.PositiveIntegerField(null=True)
    quote = models.TextField()

    def __str__(self) -> str:
        return f"Key fact {self.pk}"
