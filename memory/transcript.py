"""Memory's copy of what was said, and where each reply came from."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from django.db.models import Q

from common.users import User
from inference.errors import ModelError
from memory.forgetting.erasing import forget, remove
from memory.indexing import index_at_once
from memory.locking import memory_lock
from memory.models import Distillation, Forgetting, Memory, Mention, Preferences, Reach, Summary, Utterance
from memory.preferences import memory_mode
from memory.privacy import reach
from memory.privacy.exclusions import is_excluded
from memory.privacy.screening import screen
from memory.privacy.secrets import without_secrets
from memory.rebuilding import request_indexing
from memory.said import Said


def record(user: User, conversation_id: int, said: Sequence[Said], *, imported: bool = False) -> None:
    """Keep a copy of these messages, in order. One that is already known keeps whatever limits it has."""
    if not said:
        return
    ids = [message.message_id for message in said]
    here = Utterance.objects.filter(user=user, conversation_id=conversation_id)
    with memory_lock(user.pk, savepoint=False):
        here.filter(message_id__in=ids, hidden=True).update(hidden=False)
        mode = memory_mode(user)
        if mode != Preferences.Mode.OFF:
            copies = [_copy(user, conversation_id, message, imported, mode) for message in said]
            last_turn = here.filter(message_id__lt=ids[0], hidden=False).light().order_by("-pk")[:2]
            assume_origins(copies, list(last_turn))
            Utterance.objects.bulk_create(copies, batch_size=500, ignore_conflicts=True)
        reach.refresh(user.pk, changed=ids)


def record_sent(user: User, conversation_id: int, message: Said) -> None:
    """Keep a copy of what the user has just sent. It stays in its conversation until it is screened.

    Call it under the lock. Nothing derives from it yet, so there is no reach to work out.
    """
    mode = memory_mode(user)
    if mode == Preferences.Mode.OFF:
        return
    copy = _copy(user, conversation_id, message, imported=False, mode=mode)
    copy.save()
    if copy.screened:  # as excluded, so no screening will follow
        reach.refresh(user.pk, changed=[message.message_id])


def make_searchable(user: User, conversation_id: int) -> None:
    """Screen and embed its messages while someone waits. If an embedder is away, a worker does it later."""
    with suppress(ModelError):
        screen(user.pk, conversation_id=conversation_id)
        index_at_once(user.pk, Utterance.objects.filter(user=user, conversation_id=conversation_id))
        return
    request_indexing(user.pk)


def assume_origins(copies: Sequence[Utterance], before: Sequence[Utterance] = ()) -> None:
    """Where nobody recorded what a reply was given, it is taken to have read all of its conversation."""
    unanswered = sorted(before, key=lambda one: one.message_id)
    for copy in copies:
        if copy.role == "assistant":
            copy.given_messages = [one.message_id for one in unanswered]
            copy.answers = next((one.message_id for one in reversed(unanswered) if one.role == "user"), None)
            unanswered = []
        unanswered.append(copy)


def open_reply(user: User, conversation_id: int, reply: Said, *, answers: int) -> None:
    """Note which message a reply answers, before any model reads it. It goes nowhere until `work_out_reach`."""
    copy = Utterance(
        user=user,
        conversation_id=conversation_id,
        message_id=reply.message_id,
        role="assistant",
        said_at=reply.said_at,
        screened=True,
        answers=answers,
        given_messages=[answers],
        reach=Reach.NOWHERE,
    )
    Utterance.objects.bulk_create([copy], ignore_conflicts=True)


def work_out_reach(user: User, reply_id: int) -> None:
    with memory_lock(user.pk, savepoint=False):
        reach.refresh(user.pk, changed=[reply_id], same_words=True)


def note_origin(
    user: User,
    conversation_id: int,
    reply: Said,
    *,
    answers: int | None = None,
    messages: Collection[int] = (),
    memories: Collection[int] = (),
) -> None:
    """Add to what a reply is given, before any model reads it. Its words follow with `record_reply`."""
    new = {"conversation_id": conversation_id, "role": "assistant", "said_at": reply.said_at, "screened": True}
    with memory_lock(user.pk, savepoint=False):
        try:
            copy = Utterance.objects.light().get(user=user, message_id=reply.message_id)
        except Utterance.DoesNotExist:
            copy = Utterance(user=user, message_id=reply.message_id, **new)
        given = {*copy.given_messages, *messages}
        if answers:
            copy.answers = answers
            given.add(answers)
        copy.given_messages = sorted(given)
        copy.given_memories = sorted({*copy.given_memories, *memories})
        copy.save(update_fields=["answers", "given_messages", "given_memories"] if copy.pk else None)
        reach.refresh(user.pk, changed=[reply.message_id], same_words=True)


def record_reply(user: User, reply: Said) -> None:
    """Keep the words of a reply whose origin was noted."""
    with memory_lock(user.pk, savepoint=False):
        mode = memory_mode(user)
        if mode == Preferences.Mode.OFF:
            return
        if mode == Preferences.Mode.PAUSED:
            reach.confine(user.pk, Q(message_id=reply.message_id), Reach.CONVERSATION)
        Utterance.objects.filter(user=user, message_id=reply.message_id, reach__lt=Reach.NOWHERE).update(
            text=reply.text
        )
        reach.refresh(user.pk, changed=[reply.message_id])


def allow_learning(user: User, conversation_id: int) -> None:
    """The user has asked to learn from a chat that they imported while learning was paused."""
    with memory_lock(user.pk):
        paused = Utterance.objects.filter(user=user, conversation_id=conversation_id, imported=True, learnable=False)
        ids = list(paused.values_list("message_id", flat=True))
        paused.filter(limit=Reach.CONVERSATION, distilled=False).update(limit=Reach.OPEN)
        paused.update(learnable=True)
        reach.refresh(user.pk, changed=ids)


def withhold(user: User, message_ids: Sequence[int]) -> None:
    """Keep nothing of these messages. Unlike forgotten ones, they still reach the model in their own conversation."""
    these = Q(message_id__in=message_ids)
    with memory_lock(user.pk):
        remove(list(Memory.objects.filter(these, user=user, edited_at=None).light()), restore_history=True)
        Utterance.objects.filter(these, user=user).update(text="", distilled=True, screened=True, private_spans=[])
        reach.confine(user.pk, these, Reach.CONVERSATION)
        reach.refresh(user.pk, changed=message_ids)


def hide_messages(user: User, message_ids: Iterable[int]) -> None:
    """Take back messages that another version replaces, and whatever only they had taught."""
    ids = list(message_ids)
    these = Q(message_id__in=ids)
    with memory_lock(user.pk):
        elsewhere = Mention.objects.filter(memory__user=user).exclude(these).values("memory")
        taught = Memory.objects.filter(these, user=user, edited_at=None).exclude(pk__in=elsewhere)
        remove(list(taught.light()), restore_history=True)
        Memory.objects.filter(these, user=user).update(quote="", message_id=None, conversation_id=None)
        Utterance.objects.filter(these, user=user).update(hidden=True, distilled=False)
        reach.refresh(user.pk, changed=ids)


def drop_conversation(user: User, conversation_id: int, *, forget_learned: bool) -> None:
    here = Q(conversation_id=conversation_id)
    with memory_lock(user.pk):
        Distillation.objects.filter(here, user=user).delete()
        if forget_learned:
            forget(user, Memory.objects.filter(here, user=user).values_list("pk", flat=True), history="keep")
        # Replies elsewhere that were given a withheld message must stay withheld once it is gone.
        for one in Utterance.objects.filter(here, user=user).withheld().only("message_id", "reach"):
            given_it = Q(given_messages__contains=[one.message_id]) & ~here
            reach.confine(user.pk, given_it, max(one.reach, Reach.CONVERSATION))
        Summary.objects.filter(here, user=user).delete()
        Utterance.objects.filter(here, user=user).delete()
        Mention.objects.filter(here, memory__user=user).delete()
        Forgetting.objects.filter(here, user=user).exclude(state=Forgetting.State.UNDOABLE).delete()
        Memory.with_forgotten.filter(here, user=user).update(quote="", message_id=None, conversation_id=None)


def _copy(user: User, conversation_id: int, message: Said, imported: bool, mode: str) -> Utterance:
    copy = Utterance(
        user=user,
        conversation_id=conversation_id,
        message_id=message.message_id,
        external_id=message.external_id,
        role=message.role,
        said_at=message.said_at,
        text=without_secrets(message.text),
        imported=imported,
        learnable=mode == Preferences.Mode.ON,
        screened=message.role != "user",  # a reply goes by its origin
        reach=Reach.CONVERSATION,
    )
    copy.cut = copy.text != message.text
    if not copy.learnable:
        copy.limit = Reach.CONVERSATION
    if message.role == "user" and is_excluded(copy.text):
        copy.text = ""
        copy.limit = Reach.CONVERSATION
        copy.screened = copy.distilled = True
    return copy
