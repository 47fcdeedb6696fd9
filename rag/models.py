from itertools import dropwhile
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce, Lower, Now
from django.utils.translation import gettext_lazy as _
from pgvector.django import HalfVectorField

from common.jobs import Job, Priority
from common.live import publish, user_group

LIBRARY_GROUP = "library"
HEADING_JOINT = " › "
READER_VERSION = 2  # raise it when the parsers improve so much that old documents are worth reading again


class Collection(models.Model):
    """Shared, or else one user's own library or a folder in it, which nobody else may read."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="own_collections")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="folders")  # a folder's library
    name = models.CharField(_("name"), max_length=200)
    # A flag of its own, so that deleting a collection's last group does not open it to everyone.
    restricted = models.BooleanField(
        _("restricted"), default=False, help_text=_("Only admins and members of the chosen groups may read it.")
    )
    groups = models.ManyToManyField("auth.Group", blank=True, related_name="collections", verbose_name=_("groups"))
    # A class's collection is filled by its teacher, and read by its members in place of groups.
    is_for_class = models.BooleanField(default=False, db_default=False)
    teacher = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    created_at = models.DateTimeField(db_default=Now(), editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                condition=Q(owner=None, is_for_class=False),
                name="collection_name_unique",
                violation_error_message=_("A collection of that name exists already."),
            ),
            models.UniqueConstraint("parent", Lower("name"), name="folder_name_unique"),
            models.UniqueConstraint(fields=["owner"], condition=Q(parent=None), name="one_library_for_owner"),
            models.CheckConstraint(condition=Q(owner=None) | Q(restricted=True), name="own_collection_is_restricted"),
            models.CheckConstraint(condition=~Q(name=""), name="collection_has_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_own(self) -> bool:
        return self.owner_id is not None


def stored_name(document: "Document | None" = None, name: str = "") -> str:
    """Never the user's name for the file, which may be anything."""
    token = uuid4().hex
    return f"documents/{token[:2]}/{token}"


class Document(Job):
    """A file in a collection, or one that its owner attached to a chat, for themselves alone."""

    task = "rag.tasks.ingest_document"
    queue = "ingest"
    done_for = Coalesce("owner", "collection__owner")
    priority = models.Case(
        models.When(vectors_due__gt=0, then=Priority.USUAL.value),  # it can be asked about already
        models.When(collection=None, then=Priority.AWAITED.value),  # an attachment
        models.When(indexed_at__isnull=False, replacement="", then=Priority.SPARE.value),  # it is only read afresh
        default=Priority.USUAL.value,
    )

    collection = models.ForeignKey(Collection, models.CASCADE, null=True, related_name="documents", db_index=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="attachments", db_index=False
    )
    name = models.CharField(max_length=500)
    title = models.CharField(max_length=500, blank=True, default="")  # as the document itself gives it
    file = models.FileField(upload_to=stored_name)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    media_type = models.CharField(max_length=100, blank=True, default="")
    source_url = models.TextField(blank=True, default="")
    synced_from = models.TextField(blank=True, default="")  # the folder that `companion sync` keeps it in step with
    is_note = models.BooleanField(default=False, db_default=False)  # written here, in Markdown, and so editable
    # Takes the place of the file once it has been read, so that a bad replacement loses nothing.
    replacement = models.FileField(upload_to=stored_name, blank=True, default="")
    replacement_name = models.CharField(max_length=500, blank=True, default="")
    replacement_size = models.PositiveBigIntegerField(default=0, db_default=0)
    key_terms = ArrayField(models.TextField(), default=list, blank=True)  # those that its author set in bold
    pages_done = models.PositiveIntegerField(default=0)
    pages_total = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)
    vectors_due = models.PositiveIntegerField(default=0, db_default=0)  # saved passages that its job has yet to embed
    created_at = models.DateTimeField(db_default=Now())
    indexed_at = models.DateTimeField(null=True)  # when its passages were last written
    replaced_at = models.DateTimeField(null=True)  # when another file last took its place
    reader_version = models.PositiveSmallIntegerField(default=READER_VERSION, db_default=1)

    class Meta(Job.Meta):
        constraints = [
            models.CheckConstraint(
                condition=Q(collection__isnull=False, owner__isnull=True)
                | Q(collection__isnull=True, owner__isnull=False),
                name="document_in_collection_or_owned",
            ),
            models.UniqueConstraint(fields=["collection", "sha256"], name="document_once_in_collection"),
            models.UniqueConstraint(fields=["owner", "sha256"], name="document_once_for_owner"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_searchable(self) -> bool:
        return self.indexed_at is not None

    @property
    def passages_embedded(self) -> int:
        return self.passage_count - self.vectors_due

    def announce(self) -> None:
        # Only ids are sent, and each socket then reads what its own user may.
        group = user_group(self.owner_id) if self.owner_id else LIBRARY_GROUP
        publish(group, "document.changed", document_id=self.pk, collection_id=self.collection_id)


class Page(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="pages", db_index=False)
    position = models.PositiveIntegerField()
    number = models.PositiveIntegerField(null=True)  # from 1; null where the format has no pages
    text = models.TextField(blank=True)
    warning = models.TextField(blank=True, default="")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["document", "position"], name="page_position_unique")]

    def __str__(self) -> str:
        return f"Page {self.position} of document {self.document_id}"


class VectorSpace(models.Model):
    """The vectors of one embedder, which can be compared only with each other."""

    embedder = models.TextField()
    dimensions = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["embedder", "dimensions"], name="vector_space_unique")]

    def __str__(self) -> str:
        return self.embedder


class PassageManager(models.Manager["Passage"]):
    def get_queryset(self) -> models.QuerySet["Passage"]:
        return super().get_queryset().defer("keywords", "embedding")


class Passage(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    # The document's, repeated so that search filters without a join.
    collection = models.ForeignKey(Collection, models.DO_NOTHING, null=True, related_name="+")
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField(null=True)
    start = models.PositiveIntegerField()  # of the text, in its page's text
    text = models.TextField()
    heading = models.TextField(blank=True, default="")  # the title and the headings above it
    table_header = models.TextField(blank=True, default="")  # if the text is rows from further down a table
    keywords = models.BinaryField()  # see search.keywords
    embedding = HalfVectorField(null=True)
    space = models.ForeignKey(VectorSpace, models.PROTECT, null=True, related_name="+")

    objects = PassageManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="passage_position_unique"),
            models.CheckConstraint(
                condition=Q(embedding__isnull=True, space__isnull=True)
                | Q(embedding__isnull=False, space__isnull=False),
                name="passage_vector_has_space",
            ),
        ]

    def __str__(self) -> str:
        return f"Passage {self.position} of document {self.document_id}"

    @property
    def body(self) -> str:
        """The text without the headings that it may open with."""
        headings = self.heading.split(HEADING_JOINT)
        return "\n\n".join(dropwhile(lambda block: block in headings, self.text.split("\n\n")))

    @property
    def indexed_text(self) -> str:
        """The text with its context, as the models see it."""
        opening = self.text.split("\n\n", 6)
        heading = HEADING_JOINT.join(part for part in self.heading.split(HEADING_JOINT) if part not in opening)
        return "\n".join(filter(None, [heading, self.table_header, self.text]))


class Summary(models.Model):
    """A node of the tree of summaries. It covers some passages of a document, or else a whole collection."""

    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="summaries")
    collection = models.OneToOneField(Collection, models.CASCADE, null=True, related_name="summary")
    level = models.PositiveSmallIntegerField()  # 0 is written from passages, and each other from the level below
    is_root = models.BooleanField(default=False)
    first = models.PositiveIntegerField(default=0)  # the positions of its passages
    last = models.PositiveIntegerField(default=0)
    title = models.TextField()
    terms = ArrayField(models.TextField(), default=list)  # those that its passages introduce
    embedding = HalfVectorField(null=True)
    embedder = models.TextField(blank=True, default="")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["document", "level", "first"], name="summary_once")]

    def __str__(self) -> str:
        return self.title


class Point(models.Model):
    """One sentence of a summary, with the document's words that it rests on."""

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="points")
    text = models.TextField()
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="+")
    quote = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Segment(models.Model):
    """The keywords of one range of passage ids, sorted by term. Derived: search is only slower without it."""

    number = models.BigIntegerField(primary_key=True)
    runs = models.BinaryField()  # the collection or attachment of each passage; see segments.RUN
    lengths = models.BinaryField()

    def __str__(self) -> str:
        return f"Segment {self.number}"


class Posting(models.Model):
    """The passages of one segment that hold one term."""

    pk = models.CompositePrimaryKey("key", "segment")
    key = models.BigIntegerField()
    segment = models.BigIntegerField(db_index=True)
    entries = models.BinaryField()

    def __str__(self) -> str:
        return f"Posting in segment {self.segment}"
