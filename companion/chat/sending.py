"""What a user does in a conversation: send, rate, edit, ask again and stop."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.files import File
from django.db import transaction
from django.db.models import Max
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Refused
from common.jobs import UNFINISHED, enqueue
from common.text import clean_text
from companion.accounts.limits import require_message_allowance
from companion.chat import versions
from companion.chat.changes import reply_rated
from companion.chat.conversations import lock
from companion.chat.models import Conversation, Message, Reply
from companion.chat.prompt import require_room_for
from companion.chat.titles import title_for
from memory import transcript
from memory.learning.requesting import request_distillation
from memory.locking import lock_memory
from rag.access import readable_documents
from rag.documents import attach
from rag.models import Document

MESSAGE_LIMIT = 100_000
FILES_LIMIT = 10
NOTICE_EVERY = timedelta(hours=3)


def send(
    conversation: Conversation,
    text: str,
    *,
    client_id: str = "",
    files: Sequence[File] = (),
    picked: Sequence[int] = (),
) -> Reply:
    """Save the message with a waiting reply. A second call with the same client_id gives the first one's reply.

    `picked` are ids of the library's documents, from which alone this message is to be answered.
    """
    if earlier := _reply_to_resend(conversation, client_id):
        return earlier
    if len(files) + len(picked) > FILES_LIMIT:
        raise Refused(_("Attach at most %(limit)s files to one message.") % {"limit": FILES_LIMIT})
    if not text.strip() and (files or picked):
        text = _("Summarise this.")
    text = _checked(text, conversation)
    require_message_allowance(conversation.user)
    documents = list(readable_documents(conversation.user).filter(pk__in=picked)) if picked else []
    if len(documents) < len(set(picked)):
        raise Refused(_("A document that you picked has been deleted, or you may no longer read it."))
    with transaction.atomic():
        # Under the lock, a resend waits for the first message and then finds it.
        lock_memory(conversation.user_id)
        _mark_active(conversation, text)
        if earlier := _reply_to_resend(conversation, client_id):
            return earlier
        last_id = conversation.messages.filter(shown=True).aggregate(last=Max("pk", default=0))["last"]
        documents += [attach(conversation.user, file.name or "", file) for file in files]
        return _save_message(conversation, last_id, text, client_id, documents)


@transaction.atomic
def rate(message: Message, rating: int, correction: str = "") -> None:
    """A rating of -1 marks the answer wrong."""
    if rating not in (-1, 0, 1):
        raise Refused(_("A rating is 1, -1, or 0 for none."))
    Reply.objects.filter(pk=message.pk).update(rating=rating)
    reply_rated.send(Reply, message=message, rating=rating, correction=correction)
    message.conversation.announce()


@transaction.atomic
def edit(message: Message, text: str) -> Reply:
    """Send a new version of the user's message. The old one, and all after it, can be gone back to."""
    conversation = message.conversation
    text = _checked(text, message.conversation)
    if message.role != Message.Role.USER:
        raise Refused(_("Only your own messages can be edited."))
    _make_room_for_version(message)  # which locks memory and the conversation
    if not message.follows and not conversation.titled_by_user:
        conversation.title = ""
    _mark_active(conversation, text)
    return _save_message(conversation, message.follows, text, "", list(message.attachments.all()))


@transaction.atomic
def regenerate(message: Message) -> Reply:
    conversation = message.conversation
    if not conversation.messages.filter(pk=message.follows, role=Message.Role.USER).exists():
        raise Refused(_("Only an answer to one of your messages can be written again."))
    _make_room_for_version(message)
    if not message.content:
        message.delete()
    return _queue_reply(conversation, message.follows)


@transaction.atomic
def switch_version(message: Message) -> None:
    lock(message.conversation)
    stop(message.conversation)
    versions.show(message)
    message.conversation.announce()


@transaction.atomic
def stop(conversation: Conversation) -> None:
    """End the replies under way and keep their text. A worker that loses its reply this way ends its model call."""
    lock(conversation)
    stopped = list(conversation.replies.filter(status__in=UNFINISHED).select_for_update(no_key=True))
    for reply in stopped:
        Message.objects.filter(pk=reply.pk).update(content=reply.draft)
        Reply.objects.filter(pk=reply.pk).update(
            status=Reply.Status.READY, ending=Reply.Ending.STOPPED, claim=None, draft="", step="", error=""
        )
        reply.announce()
    if stopped and not conversation.temporary:
        request_distillation(conversation.user, conversation.pk)


def _reply_to_resend(conversation: Conversation, client_id: str) -> Reply | None:
    sent = conversation.messages.filter(client_id=client_id).first() if client_id else None
    return conversation.replies.filter(message__follows=sent.pk).latest("pk") if sent else None


def _checked(text: str, conversation: Conversation) -> str:
    text = clean_text(text).replace("\r\n", "\n").strip()
    if not text:
        raise Refused(_("The message is empty."))
    if len(text) > MESSAGE_LIMIT:
        problem = _("A message may have %(limit)s characters at most. Attach longer text as a file.")
        raise Refused(problem % {"limit": f"{MESSAGE_LIMIT:,}"})
    require_room_for(text, conversation)
    return text


def _mark_active(conversation: Conversation, text: str) -> None:
    """Move the conversation to the top of the list, out of the archive, and give it a title if it has none.

    The update locks its row, so lock memory first.
    """
    changes: dict[str, object] = {"updated_at": timezone.now(), "archived": False}
    if not conversation.title:
        changes["title"] = title_for(text)
    if not Conversation.objects.filter(pk=conversation.pk).update(**changes):
        raise Http404


def _make_room_for_version(message: Message) -> None:
    require_message_allowance(message.conversation.user)
    stop(message.conversation)
    message.refresh_from_db(fields=["shown", "content"])
    if not message.shown:
        raise Refused(_("That message has just been replaced by another version."))
    if message.conversation.replies.filter(ai_notice=True, pk__gte=message.pk, message__shown=True).exists():
        message.conversation.noticed_at = None  # the notice goes with the old version, so the new one needs it
    versions.hide_after(message.conversation, message.follows)


def _save_message(
    conversation: Conversation, follows: int, text: str, client_id: str, documents: list[Document]
) -> Reply:
    message = Message.objects.create(
        conversation=conversation, follows=follows, role=Message.Role.USER, content=text, client_id=client_id
    )
    if documents:
        message.attachments.set(documents)
    if not conversation.temporary:
        transcript.record_sent(conversation.user, conversation.pk, message.said())
    return _queue_reply(conversation, message.pk)


def _queue_reply(conversation: Conversation, follows: int) -> Reply:
    message = Message.objects.create(conversation=conversation, follows=follows, role=Message.Role.ASSISTANT)
    now = timezone.now()
    needs_notice = conversation.noticed_at is None or now - conversation.noticed_at >= NOTICE_EVERY
    if needs_notice:
        conversation.noticed_at = now
        Conversation.objects.filter(pk=conversation.pk).update(noticed_at=now)
    reply = Reply.objects.create(message=message, conversation=conversation, ai_notice=needs_notice)
    enqueue(reply)
    reply.announce()
    return reply
