from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from companion.accounts.models import User


class Topic(models.Model):
    """A heading of a document."""

    document = models.ForeignKey("rag.Document", models.CASCADE, related_name="topics", db_index=False)
    title = models.CharField(max_length=200)
    position = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "title"], name="topic_once_in_document")]

    def __str__(self) -> str:
        return self.title


class Prepared(models.Model):
    """Which reading of a document its questions were made from."""

    document = models.OneToOneField("rag.Document", models.CASCADE, primary_key=True, related_name="prepared")
    indexed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Questions of document {self.pk}"


class Question(models.Model):
    class Sort(models.TextChoices):
        TERM = "term"
        YEAR = "year"
        NUMBER = "number"
        HINT = "hint"  # made in a chat, and in no one else's quiz

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="questions")
    passage = models.ForeignKey("rag.Passage", models.SET_NULL, null=True, related_name="+")
    page = models.PositiveIntegerField(null=True)
    quote = models.TextField()
    clue = models.TextField()  # the quote with a gap
    key = models.TextField()
    aliases = ArrayField(models.TextField(), default=list)
    definition = models.TextField(blank=True, default="")  # where the quote says outright what the key is
    sort = models.CharField(max_length=8, choices=Sort)

    def __str__(self) -> str:
        return f"Question {self.pk}"


class Quiz(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="quizzes")
    title = models.CharField(max_length=200)
    conversation = models.ForeignKey("chat.Conversation", models.SET_NULL, null=True, related_name="+")  # for asides
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "quizzes"

    def __str__(self) -> str:
        return self.title


class Attempt(models.Model):
    """One question put to one learner, in a quiz or by a message in a chat."""

    class Kind(models.TextChoices):
        CHOICE = "choice", _("Multiple choice")
        GAP = "gap", _("Fill the gap")
        SHORT = "short", _("Short answer")
        CARD = "card", _("Flashcard")

    class Result(models.TextChoices):
        RIGHT = "right", _("Right")
        WRONG = "wrong", _("Not quite")
        SKIPPED = "skipped", _("Skipped")
        DISPUTED = "disputed", _("Disputed")

    user = models.ForeignKey(User, models.CASCADE, related_name="attempts")
    quiz = models.ForeignKey(Quiz, models.CASCADE, null=True, related_name="attempts")
    message = models.OneToOneField("chat.Message", models.CASCADE, null=True, related_name="attempt")
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+")
    question = models.ForeignKey(Question, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    options = ArrayField(models.TextField(), default=list)
    hinted = models.BooleanField(default=False)
    response = models.TextField(blank=True, default="")
    result = models.CharField(max_length=10, choices=Result, blank=True, default="")
    answered_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Attempt {self.pk}"


class Review(models.Model):
    """When a learner should next see a question."""

    user = models.ForeignKey(User, models.CASCADE, related_name="reviews", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="reviews")
    card = models.JSONField(default=dict)  # FSRS's state
    due = models.DateTimeField(null=True)  # null once the learner has disputed the question

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "question"], name="one_review_per_question")]

    def __str__(self) -> str:
        return f"Review {self.pk}"
