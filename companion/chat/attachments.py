"""Waiting for a conversation's files to be read."""

import time

from django.utils.translation import gettext as _

from common.database import one_row, release_connection
from common.jobs import UNFINISHED
from common.leases import LeaseLost
from companion.chat.conversations import attachment_ids
from companion.chat.drafts import Draft
from companion.chat.models import Conversation
from inference.chat import Cancellation
from rag.models import Document

_ANY_ATTACHED = (
    "SELECT 1 FROM chat_message_attachments JOIN chat_message m ON m.id = message_id WHERE conversation_id = %s LIMIT 1"
)


def read_attachments(conversation: Conversation, draft: Draft, cancellation: Cancellation) -> list[int]:
    if not one_row(_ANY_ATTACHED, conversation.pk):
        return []
    ids = attachment_ids(conversation.messages.filter(shown=True))
    while ids and (document := Document.objects.filter(pk__in=ids, status__in=UNFINISHED).first()):
        if cancellation.cancelled:
            raise LeaseLost
        draft.step = _("Reading %(name)s…") % {"name": document.name[:150]}
        release_connection()
        time.sleep(0.3)
    return ids


def all_unreadable(conversation: Conversation, message_id: int) -> str:
    """The causes, if the message has attachments and none could be read."""
    sent = Document.objects.filter(pk__in=attachment_ids(conversation.messages.filter(pk=message_id)))
    failed = all(document.status == Document.Status.FAILED for document in sent)
    return " ".join(f"{document.name}: {document.error}" for document in sent) if failed else ""
