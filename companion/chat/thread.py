"""Reading a conversation for its user. A citation shows only while they may still read its document."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Prefetch, QuerySet
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from companion.accounts.models import User
from companion.chat.marks import marked_html
from companion.chat.models import Citation, Conversation, Message, Reply
from memory.listing import forgettings_by, learned_from
from memory.models import Forgetting, Memory, Utterance
from rag.access import readable_documents
from text.sentences import sentences

WINDOW = 30  # messages that a page opens with


@dataclass
class Entry:
    """One message as a page shows it."""

    message: Message
    reply: Reply | None
    versions: list[int]
    learned: list[Memory]
    forgetting: Forgetting | None = None  # what the message before this reply asked to have forgotten
    citations: list[Citation] = field(default_factory=list)
    recalled: list[Utterance] = field(default_factory=list)  # the messages of earlier chats that it was given
    turns_elsewhere: tuple[int, int] | None = None  # another version's id, and how many messages follow that one

    @property
    def sources(self) -> list[Citation]:
        """Each quote once, in the order in which the reply uses them."""
        cited = sorted((one for one in self.citations if one.end is not None), key=lambda one: one.end or 0)
        return list({(one.document_id, one.quote): one for one in cited}.values())

    @property
    def quoted_above(self) -> list[int]:
        """The citations whose words already stand in the reply as a block quote."""
        quotes = [line.removeprefix("> ") for line in self.message.content.splitlines() if line.startswith("> ")]
        return [one.pk for one in self.citations if " ".join(one.quote.split()) in quotes]

    @property
    def only_abstains(self) -> bool:
        """A reply that goes on after saying that the documents are silent gives general knowledge."""
        return self.reply is not None and self.reply.abstained and len(sentences(self.message.content)) < 2

    @property
    def has_merely_unsupported(self) -> bool:
        return self.reply is not None and len(self.reply.unsupported) > len(self.reply.contradicted)

    @property
    def nearest(self) -> list[Citation]:
        return [one for one in self.citations if one.end is None]

    @property
    def html(self) -> SafeString:
        if self.reply and self.reply.unfinished:
            return marked_html(self.reply.draft)
        numbers = {(one.document_id, one.quote): number for number, one in enumerate(self.sources, 1)}
        cited = [one for one in self.citations if one.end is not None]
        cited.sort(key=lambda one: (one.end, numbers[one.document_id, one.quote], one.pk))
        drawn = []
        for citation in cited:
            context = {"citation": citation, "number": numbers[citation.document_id, citation.quote]}
            drawn.append((citation.end or 0, render_to_string("chat/marker.html", context).strip()))
        if not self.reply:
            return marked_html(self.message.content, drawn)
        # A reply that is labelled as a whole needs no line under each sentence.
        unsupported = self.reply.unsupported if self.reply.from_documents is not False else self.reply.contradicted
        return marked_html(self.message.content, drawn, unsupported, self.reply.contradicted)

    @property
    def step(self) -> str:
        """What an unfinished reply is waiting for."""
        if not self.reply or self.reply.draft:
            return ""
        if self.reply.status == Reply.Status.QUEUED and not self.reply.error:
            ahead = Reply.objects.filter(status=Reply.Status.QUEUED, pk__lt=self.reply.pk).count()
            return _("You are number %(place)s in line…") % {"place": ahead + 1} if ahead else _("Thinking…")
        return self.reply.step or self.reply.error or _("Thinking…")

    @property
    def version(self) -> dict[str, int | None]:
        place = self.versions.index(self.message.pk)
        around = [None, *self.versions, None]
        return {"number": place + 1, "previous": around[place], "next": around[place + 2]}


def window_start(conversation: Conversation, *, before: int | None = None) -> int:
    """The id of the message after which the last WINDOW begin, or 0. With `before`, the last up to that id."""
    shown = conversation.messages.filter(shown=True).order_by("-pk").values_list("pk", flat=True)
    if before:
        shown = shown.filter(pk__lte=before)
    return shown[WINDOW:].first() or 0


def entries(conversation: Conversation, *, after: int, up_to: int | None = None) -> list[Entry]:
    shown = conversation.messages.filter(shown=True, pk__gt=after).order_by("pk")
    given = Prefetch("reply__memories", Memory.objects.light().order_by("pk"))
    shown = (
        shown.select_related("reply__builds_on", "lesson_step__asked", "lesson_step__marked")
        .defer("reply__builds_on__vector")
        .prefetch_related("attachments__collection", given)
    )
    messages = list(shown.filter(pk__lte=up_to) if up_to else shown)
    siblings = conversation.messages.filter(follows__in=[message.follows for message in messages])
    versions = defaultdict(list)
    for pk, follows in siblings.order_by("pk").values_list("pk", "follows"):
        versions[follows].append(pk)
    ids = [message.pk for message in messages]
    learned = learned_from(conversation.user, ids)
    found = {}
    for message in messages:
        found[message.pk] = Entry(
            message,
            reply=getattr(message, "reply", None),
            versions=versions[message.follows] or [message.pk],
            learned=learned.get(message.pk, []),
        )
    for citation in readable_citations(conversation.user, ids):
        found[citation.reply_id].citations.append(citation)
    _note_other_branches(conversation, list(found.values()))
    replies = [entry for entry in found.values() if entry.reply]
    forgettings = forgettings_by(conversation.user, [entry.message.follows for entry in replies])
    recalled = _recalled(conversation.user, [entry.reply for entry in replies if entry.reply])
    for entry in replies:
        entry.forgetting = forgettings.get(entry.message.follows)
        entry.recalled = recalled[entry.message.pk]
    return list(found.values())


def _note_other_branches(conversation: Conversation, shown: list[Entry]) -> None:
    """Choosing another version of a message hides all that followed the first, so each offers the way back."""
    with_versions = [entry for entry in shown if len(entry.versions) > 1]
    if not with_versions:
        return
    newest_after = dict(conversation.messages.filter(shown=False).order_by("pk").values_list("follows", "pk"))
    for entry in with_versions:
        others = [(_line_length(pk, newest_after), pk) for pk in entry.versions if pk != entry.message.pk]
        length, pk = max(others)
        if entry.message.role == Message.Role.USER:
            length -= 1  # its own answer belongs to the version
        if length > 0:
            entry.turns_elsewhere = (pk, length)


def _line_length(message_id: int, newest_after: dict[int, int]) -> int:
    length = 0
    while message_id in newest_after:
        message_id = newest_after[message_id]
        length += 1
    return length


def _recalled(user: User, replies: Sequence[Reply]) -> dict[int, list[Utterance]]:
    """For each reply, those of its earlier messages that have not been withheld since."""
    ids = [message_id for reply in replies for message_id in reply.recalled_messages]
    still_open = {
        one.message_id: one for one in user.utterances.filter(message_id__in=ids).exclude(open_text="").light()
    }
    recalled = {}
    for reply in replies:
        recalled[reply.pk] = [still_open[pk] for pk in reply.recalled_messages if pk in still_open]
    return recalled


def readable_citations(user: User, reply_ids: Sequence[int]) -> QuerySet[Citation]:
    citations = Citation.objects.filter(reply__in=reply_ids)
    if not citations.exists():  # far quicker to ask than who may read what
        return citations.none()
    return citations.filter(document__in=readable_documents(user)).select_related("document", "reply").order_by("pk")
