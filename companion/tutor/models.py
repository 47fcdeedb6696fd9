from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.jobs import Job, Priority
from companion.accounts.models import User

LONGEST_SIDE = 4000  # characters, of a card's question or answer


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
    """Which reading of a document its topics and questions belong to."""

    document = models.OneToOneField("rag.Document", models.CASCADE, primary_key=True, related_name="prepared")
    indexed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Topics of document {self.pk}"


class Question(models.Model):
    """A card: one of a document's, shared by all who may read that, or one that its owner wrote."""

    class Sort(models.TextChoices):
        WHY = "why"
        HOW = "how"
        COMPARE = "compare"
        APPLY = "apply"
        CHOICE = "choice"
        OWN = "own"
        IMPORTED = "imported"  # with an account's export, and so in nobody else's quiz
        # A sentence with a gap. These are no longer written, and come up only in reviews.
        TERM = "term"
        YEAR = "year"
        NUMBER = "number"
        HINT = "hint"

    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="questions")
    passage = models.ForeignKey("rag.Passage", models.SET_NULL, null=True, related_name="+")
    page = models.PositiveIntegerField(null=True)
    quote = models.TextField(blank=True, default="")
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="cards")
    deck = models.CharField(max_length=200, blank=True, default="")
    text = models.TextField()
    key = models.TextField()
    aliases = ArrayField(models.TextField(), default=list)
    options = ArrayField(models.TextField(), default=list)  # of multiple choice, the key among them
    hint = models.TextField(blank=True, default="")  # written when it is first asked for
    sort = models.CharField(max_length=8, choices=Sort)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(topic__isnull=False, owner__isnull=True) | Q(topic__isnull=True, owner__isnull=False),
                name="question_of_topic_or_owned",
            )
        ]

    def __str__(self) -> str:
        return f"Question {self.pk}"

    @property
    def has_gap(self) -> bool:
        return self.sort in (self.Sort.TERM, self.Sort.YEAR, self.Sort.NUMBER, self.Sort.HINT)


class Drafted(models.Model):
    """The model has tried a question on one sentence, whether or not that gave a sound one."""

    passage = models.ForeignKey("rag.Passage", models.CASCADE, related_name="+", db_index=False)
    start = models.PositiveIntegerField()  # of the sentence, in the passage

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "start"], name="drafted_once")]

    def __str__(self) -> str:
        return f"Draft {self.pk}"


class StudyJob(Job):
    """Long work of the chat model for one user. Each step is saved, so it carries on where it left off."""

    queue = "study"
    loads = ("user",)

    user = models.ForeignKey(User, models.CASCADE, related_name="%(class)ss")
    title = models.CharField(max_length=200)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    stopped = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta(Job.Meta):
        abstract = True


class Quiz(StudyJob):
    """It holds `done` questions of the `total` asked for, and can be taken meanwhile."""

    task = "companion.tutor.tasks.fill_quiz"
    priority = models.Value(Priority.AWAITED.value)

    user = models.ForeignKey(User, models.CASCADE, related_name="quizzes")
    topics = models.ManyToManyField(Topic, related_name="+")
    passage_ids = ArrayField(models.BigIntegerField(), default=list)  # if only these of the topics are meant
    flashcards = models.BooleanField(default=False)
    model = models.ForeignKey("providers.OfferedModel", models.SET_NULL, null=True, related_name="+")  # a lesson's
    conversation = models.ForeignKey("chat.Conversation", models.SET_NULL, null=True, related_name="+")  # for asides
    # A lesson in a temporary chat counts for nothing, and goes with the chat.
    temporary_chat = models.ForeignKey("chat.Conversation", models.CASCADE, null=True, related_name="+")

    class Meta(StudyJob.Meta):
        verbose_name_plural = "quizzes"

    def __str__(self) -> str:
        return self.title


class Preparation(StudyJob):
    """Writes questions before anybody waits for them. It counts topics."""

    task = "companion.tutor.tasks.prepare_topics"

    topics = models.ManyToManyField(Topic, related_name="+")

    def __str__(self) -> str:
        return self.title


class Guide(StudyJob):
    """A user's request for a study guide. What the guide says lies in the tree of summaries, which readers share."""

    task = "companion.tutor.tasks.write_guide"

    document = models.ForeignKey("rag.Document", models.CASCADE, null=True, related_name="+")
    collection = models.ForeignKey("rag.Collection", models.CASCADE, null=True, related_name="+")

    class Meta(StudyJob.Meta):
        constraints = [
            models.UniqueConstraint(fields=["user", "document", "collection"], nulls_distinct=False, name="guide_once")
        ]

    def __str__(self) -> str:
        return self.title


class Misconception(models.Model):
    """What students tend to believe in place of a point of a summary."""

    point = models.OneToOneField("rag.Point", models.CASCADE, primary_key=True, related_name="misconception")
    belief = models.TextField(blank=True)  # empty if the model gave none that the document refutes

    def __str__(self) -> str:
        return self.belief


class Attempt(models.Model):
    """One question put to one learner."""

    class Kind(models.TextChoices):
        CHOICE = "choice", _("Multiple choice")
        GAP = "gap", _("Fill the gap")
        SHORT = "short", _("Short answer")
        CARD = "card", _("Flashcard")

    class Result(models.TextChoices):
        RIGHT = "right", _("Right")
        PARTLY = "partly", _("Partly right")
        WRONG = "wrong", _("Not quite")
        SKIPPED = "skipped", _("Skipped")
        DISPUTED = "disputed", _("Disputed")

    CREDIT = {"right": 1.0, "partly": 0.5, "wrong": 0.0}
    MISSED = ("partly", "wrong")

    user = models.ForeignKey(User, models.CASCADE, related_name="attempts")
    quiz = models.ForeignKey(Quiz, models.CASCADE, null=True, related_name="posed")
    # In a chat, the answer stays in its message and is not copied, so that forgetting and deleting reach it.
    message = models.OneToOneField("chat.Message", models.SET_NULL, null=True, related_name="attempt")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    question = models.ForeignKey(Question, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    options = ArrayField(models.TextField(), default=list)
    hinted = models.BooleanField(default=False)
    response = models.TextField(blank=True, default="")
    result = models.CharField(max_length=10, choices=Result, blank=True, default="")
    feedback = models.TextField(blank=True, default="")  # what was missing or mixed up
    card_before = models.JSONField(null=True)  # FSRS's state, to go back to if the mark is overruled
    answered_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Attempt {self.pk}"

    @property
    def can_be_overruled(self) -> bool:
        """Wherever a model may have read the answer, which in a chat goes for the choice of an option too."""
        was_typed = self.kind in (self.Kind.GAP, self.Kind.SHORT) or self.message_id is not None
        return was_typed and self.result in self.CREDIT

    @property
    def other_results(self) -> list[tuple[str, object]]:
        """What the learner may put in place of the mark, with the words for each button."""
        claims = {"right": _("I was right"), "partly": _("Partly"), "wrong": _("I was wrong")}
        if self.kind == self.Kind.CHOICE:
            del claims["partly"]
        return [claim for claim in claims.items() if claim[0] != self.result] if self.can_be_overruled else []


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


class LessonStep(models.Model):
    """Where a lesson stands after one message. Editing an earlier message so takes the lesson back with it."""

    message = models.OneToOneField("chat.Message", models.CASCADE, primary_key=True, related_name="lesson_step")
    quiz = models.ForeignKey(Quiz, models.CASCADE, related_name="+")
    length = models.PositiveSmallIntegerField()  # the number of questions that the lesson will ask
    asked = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="+")  # null once the lesson is over
    marked = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="+")  # by this message
    is_aside = models.BooleanField(default=False)  # the message answered a question of the learner's

    def __str__(self) -> str:
        return f"Lesson at message {self.pk}"


class Plan(models.Model):
    """Only its terms are stored. Each day's work is worked out from the results so far."""

    user = models.ForeignKey(User, models.CASCADE, related_name="plans")
    title = models.CharField(_("exam"), max_length=200)
    exam_on = models.DateField(_("date"))
    minutes = models.PositiveSmallIntegerField(_("minutes a day"), default=30)
    topics = models.ManyToManyField(Topic, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title
