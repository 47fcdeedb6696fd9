"""Which version of each message is shown. Memory uses only the shown ones. Callers hold the conversation's lock."""

from companion.chat.models import Conversation, Message
from memory import transcript
from memory.learning.requesting import request_distillation


def hide_after(conversation: Conversation, message_id: int) -> None:
    abandoned = list(conversation.messages.filter(shown=True, pk__gt=message_id).values_list("pk", flat=True))
    Message.objects.filter(pk__in=abandoned).update(shown=False)
    transcript.hide_messages(conversation.user, abandoned)
    Conversation.objects.filter(pk=conversation.pk, prompt_starts_at__gt=message_id).update(prompt_starts_at=0)


def show(message: Message) -> None:
    """Show this version, what led to it, and the newest version of each message after it."""
    conversation = message.conversation
    hidden = {other.pk: other for other in conversation.messages.filter(shown=False).order_by("pk")}
    if message.pk not in hidden:
        return
    path = [hidden[message.pk]]
    while path[0].follows in hidden:
        path.insert(0, hidden[path[0].follows])
    newest_after = {other.follows: other for other in hidden.values()}
    while path[-1].pk in newest_after:
        path.append(newest_after[path[-1].pk])

    hide_after(conversation, path[0].follows)
    Message.objects.filter(pk__in=[step.pk for step in path]).update(shown=True)
    if not conversation.temporary:
        transcript.record(conversation.user, conversation.pk, [step.said() for step in path if step.content])
        request_distillation(conversation.user, conversation.pk)
