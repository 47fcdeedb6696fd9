"""Chat's part in forgetting."""

import re
from collections.abc import Iterator, Sequence

from companion.chat.conversations import title_from
from companion.chat.models import Citation, Conversation, Message, Reply
from memory.models import Utterance
from memory.said import Said


def unrecorded_messages(user_id: int, fragments: Sequence[str]) -> Iterator[tuple[int, Said]]:
    """Those that hold any of the fragments, and that memory has no copy of."""
    recorded = Utterance.objects.filter(user_id=user_id).values("message_id")
    wanted = re.compile("|".join(map(re.escape, fragments)), re.IGNORECASE)
    for message in Message.objects.filter(conversation__user_id=user_id).exclude(pk__in=recorded).iterator():
        if wanted.search(message.content):
            yield message.conversation_id, message.said()


def erase_words(user_id: int, remaining: dict[int, str]) -> None:
    """Leave only the given text in each of these messages, and in a title that was taken from one."""
    for message in Message.objects.filter(conversation__user_id=user_id, pk__in=remaining):
        titled = Conversation.objects.filter(pk=message.conversation_id, titled_by_user=False)
        titled.filter(title=title_from(message.content)).update(title=title_from(remaining[message.pk]))
        Message.objects.filter(pk=message.pk).update(content=remaining[message.pk])
        # Offsets into the old text would mark the wrong words.
        Reply.objects.filter(pk=message.pk).update(unsupported=[], contradicted=[], unchecked=[])
        Citation.objects.filter(reply=message.pk, end__isnull=False).update(end=len(remaining[message.pk]))
        Conversation(pk=message.conversation_id).announce()
