"""Adds the messages of one conversation from our own export, with their files, citations and copies in memory."""

from collections.abc import Sequence
from zipfile import ZipFile

from django.core.files import File
from django.utils.translation import gettext as _

from companion.chat.models import Citation, Conversation, Message, Reply
from companion.moving import own_format as fields
from companion.moving.own_items import (
    MemoryCopyItem,
    MessageItem,
    QuoteItem,
    ReplyItem,
    SourceItem,
    present,
    with_fields,
)
from memory.models import Reach, Utterance
from memory.privacy.secrets import without_secrets
from memory.transcript import assume_origins
from rag.access import readable_documents
from rag.documents import attach


def add_messages(chat: Conversation, items: Sequence[MessageItem], archive: ZipFile) -> dict[int, Message]:
    """The new messages, by their ids in the export."""
    added: dict[int, Message] = {}
    for item in items:
        before = added.get(item["follows"])
        added[item["id"]] = _add_message(chat, item, before.pk if before else 0, archive)
    _add_copies(chat, [(added[item["id"]], item["memory_copy"]) for item in items])
    return added


def _add_message(chat: Conversation, item: MessageItem, follows: int, archive: ZipFile) -> Message:
    message = with_fields(Message(conversation=chat, follows=follows), item, fields.MESSAGE)
    message.save()
    for attached in item["attachments"]:
        _add_attachment(message, attached, archive)
    reply = _add_reply(message, item["reply"]) if item["reply"] else None
    for cited in item["citations"]:
        _add_citation(message, reply, cited)
    return message


def _add_citation(message: Message, reply: Reply | None, item: QuoteItem) -> None:
    """The message carries those whose document is not in this library."""
    user = message.conversation.user
    citation = with_fields(Citation(), item, ("page", "quote", "end"))
    document = readable_documents(user).filter(sha256=item["sha256"]).first() if reply else None
    if reply and document:
        citation.reply = reply
        citation.document = document
        citation.save()
        return
    message.carried_citations.append(
        {
            "document": str(item["document"]),
            "sha256": str(item["sha256"]),
            "page": citation.page,
            "quote": citation.quote,
            "end": citation.end,
        }
    )
    message.save(update_fields=["carried_citations"])


def _add_copies(chat: Conversation, exported: Sequence[tuple[Message, MemoryCopyItem | None]]) -> None:
    """They stay in their conversation until they have been screened."""
    copies = []
    for message, item in exported:
        if not item:
            continue
        copy = Utterance(user=chat.user, conversation_id=chat.pk, message_id=message.pk, role=message.role)
        copy.said_at = message.created_at
        copy.external_id = message.external_id
        copy.hidden = not message.shown
        with_fields(copy, {"limit": Reach.OPEN, **item}, (*fields.MEMORY_COPY, "limit"))
        copy.text = without_secrets(copy.text)
        copy.screened = copy.role != "user"
        copy.reach = Reach.CONVERSATION
        if not copy.learnable:
            copy.limit = max(copy.limit, Reach.CONVERSATION)
        copies.append(copy)
    assume_origins([copy for copy in copies if not copy.hidden])
    Utterance.objects.bulk_create(copies, batch_size=500)


def _add_attachment(message: Message, source: SourceItem, archive: ZipFile) -> None:
    """One that was picked from a library, or kept there, is not among the export's attachments."""
    user = message.conversation.user
    name = f"attachments/{source['sha256']}"
    if name in archive.NameToInfo:
        file = File(archive.open(name))
        file.size = archive.getinfo(name).file_size
        message.attachments.add(attach(user, source["document"], file))
    else:
        message.attachments.add(*readable_documents(user).filter(sha256=source["sha256"])[:1])


def _add_reply(message: Message, item: ReplyItem) -> Reply:
    reply = Reply(message=message, conversation=message.conversation, status=Reply.Status.READY)
    with_fields(reply, item, [*fields.REPLY, *present(item, fields.REPLY_STATE)])
    if reply.status not in (Reply.Status.READY, Reply.Status.FAILED):
        reply.status = Reply.Status.FAILED
        reply.error = _("This was still being written when it was exported.")
    reply.unsupported = _spans(item["unsupported"])
    reply.contradicted = _spans(item.get("contradicted", []))
    reply.unchecked = _spans(item.get("unchecked", []))
    reply.save(force_insert=True)
    return reply


def _spans(exported: list[list[int]]) -> list[list[int]]:
    return [[int(start), int(end)] for start, end in exported]
