"""Waiting for a conversation's files to be read."""

import threading
import time

from django.utils.translation import gettext as _

from common.database import release_connection
from common.jobs import UNFINISHED
from common.leases import LeaseLost
from companion.chat.conversations import attachment_ids
from companion.chat.drafts import Draft
from companion.chat.models import Conversation
from inference.chat import Cancellation
from rag.ingestion.pipeline import ingest
from rag.models import Document

_readers = threading.BoundedSemaphore(2)  # each may start a parser, which takes much memory


def read_attachments(conversation: Conversation, draft: Draft, cancellation: Cancellation) -> list[int]:
    """The ids of all that the conversation has attached or picked, once each has been read."""
    ids = attachment_ids(conversation.messages.filter(shown=True))
    unread = Document.objects.filter(pk__in=ids, status__in=UNFINISHED, indexed_at=None)
    while document := unread.first():
        if cancellation.cancelled:
            raise LeaseLost
        draft.step = _("Reading %(name)s…") % {"name": document.name[:150]}
        _read_or_wait(document)
    return ids


def _read_or_wait(document: Document) -> None:
    """The ingest worker may be busy with a long upload, so the turn that waits reads the file itself."""
    if document.status == Document.Status.QUEUED and _readers.acquire(blocking=False):
        try:
            ingest(document.pk, until_searchable=True)
        finally:
            _readers.release()
    else:
        release_connection()
        time.sleep(0.3)


def all_unreadable(conversation: Conversation, message_id: int) -> str:
    """The causes, if the message has attachments and none could be read."""
    sent = Document.objects.filter(pk__in=attachment_ids(conversation.messages.filter(pk=message_id)))
    failed = all(document.status == Document.Status.FAILED and not document.indexed_at for document in sent)
    if not failed:
        return ""
    return " ".join(f"{document.name}: {document.error}" for document in sent)
