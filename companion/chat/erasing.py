"""Chat's part in forgetting."""

from common.jobs import requeue
from companion.chat.models import Citation, Conversation, Message, Reply
from companion.chat.titles import opening_of
from memory.commands import as_markdown
from memory.forgetting.erasing import Forgotten
from text.clauses import GAP


def restart_replies(forgotten: Forgotten) -> None:
    """A reply under way may have been given what is now forgotten, so its draft goes and it is written again."""
    if forgotten.for_good and forgotten.request_id:  # they were restarted when it was asked for
        return
    under_way = Reply.objects.filter(conversation__user_id=forgotten.user_id, status=Reply.Status.PROCESSING)
    for reply in under_way.exclude(message__follows=forgotten.request_id or 0):
        requeue(reply, draft="", step="")


def erase_named_memories(forgotten: Forgotten) -> None:
    """The reply to a request names what it forgot, for as long as that can be undone."""
    if not (forgotten.for_good and forgotten.request_id):
        return
    remaining = {}
    for reply in Message.objects.filter(conversation__user_id=forgotten.user_id, follows=forgotten.request_id):
        remaining[reply.pk] = reply.content
        for memory in forgotten.memories:
            remaining[reply.pk] = remaining[reply.pk].replace(as_markdown(memory.text), GAP)
    erase_words(forgotten.user_id, remaining)


def erase_words(user_id: int, remaining: dict[int, str]) -> None:
    """Leave only the given text in each of these messages, and in a title that was taken from one."""
    for message in Message.objects.filter(conversation__user_id=user_id, pk__in=remaining):
        titled = Conversation.objects.filter(pk=message.conversation_id, titled_by_user=False)
        titled.filter(title=opening_of(message.content)).update(title=opening_of(remaining[message.pk]))
        Message.objects.filter(pk=message.pk).update(content=remaining[message.pk])
        # Offsets into the old text would mark the wrong words.
        Reply.objects.filter(pk=message.pk).update(unsupported=[], contradicted=[], unchecked=[])
        Citation.objects.filter(reply=message.pk, end__isnull=False).update(end=len(remaining[message.pk]))
        Conversation(pk=message.conversation_id).announce()
