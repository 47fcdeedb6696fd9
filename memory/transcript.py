"""Memory's copy of what was said, and what of it a model may see."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import Q

from common.database import one_row
from memory.clauses import GAP, cut_out
from memory.forget import forget, remove
from memory.indexing import index_at_once
from memory.locking import memory_lock
from memory.models import Distillation, Memory, Mention, Preferences, Summary, Utterance
from memory.rebuilding import discard_summaries, request_indexing
from memory.said import Said
from memory.screening import echoes_of, screen, without_secrets
from memory.secrets import asks_for_secret
from memory.vetoes import is_vetoed

__all__ = ["Said", "drop_conversation", "drop_messages", "for_model", "record", "withhold"]

BARE_ANSWER_WORDS = 6
_SETTING = """
    SELECT mode, forgot_at, (
        SELECT text FROM memory_utterance WHERE user_id = me.id AND conversation_id = me.chat AND message_id < me.message
        ORDER BY message_id DESC LIMIT 1
    ) FROM (VALUES (%s, %s, %s)) me (id, chat, message) LEFT JOIN memory_preferences ON user_id = me.id
"""


def record(
    user: Any, conversation_id: int, said: Sequence[Said], *, imported: bool = False, index_now: bool = False
) -> None:
    """Keep a copy of these messages, in order. A message that is already known stays as it is."""
    if not said:
        return
    with memory_lock(user.pk, savepoint=False):
        mode, forgot_at, before = one_row(_SETTING, user.pk, conversation_id, said[0].message_id)
        if mode == Preferences.Mode.OFF:
            return
        paused, previous = mode == Preferences.Mode.PAUSED, before or ""
        utterances, vetoed = [], False
        for message in said:
            bare = len(message.text.split()) <= BARE_ANSWER_WORDS
            text = "" if bare and asks_for_secret(previous) else without_secrets(message.text)
            vetoed = is_vetoed(text) if message.role == "user" else vetoed  # the answer to it goes too
            text = "" if vetoed else text
            place = {"conversation_id": conversation_id, "message_id": message.message_id, "said_at": message.said_at}
            utterances.append(
                Utterance(user=user, role=message.role, text=text, external_id=message.external_id, **place)
            )
            utterances[-1].learnable, utterances[-1].imported, previous = not paused, imported, text
        if before is not None and _was_under_way(said, forgot_at):
            utterances[0].text, utterances[0].cut = "", True
        Utterance.objects.bulk_create(screen(user.pk, utterances), batch_size=500, ignore_conflicts=True)
    if index_now:
        index_at_once(user.pk, Utterance.objects.filter(user=user, conversation_id=conversation_id))
    elif paused or imported:  # otherwise distillation makes the vectors
        request_indexing(user.pk)


def withhold(user: Any, message_ids: Sequence[int]) -> None:
    """Keep nothing of these messages. Unlike forgotten ones, they still reach the model in their own conversation."""
    with memory_lock(user.pk):
        remove(
            list(Memory.objects.filter(user=user, message_id__in=message_ids, edited_at=None).light()),
            restore_history=True,
        )
        utterances = Utterance.objects.filter(user=user, message_id__in=message_ids)
        discard_summaries(user.pk, set(utterances.values_list("conversation_id", flat=True)))
        utterances.update(text="", open_text="", terms=[], vector=None, screened=False, distilled=True)


def for_model(user: Any, conversation_id: int, said: Sequence[Said], *, remote: bool) -> list[Said]:
    """The messages with a gap for forgotten words and, for a remote model, for those of local-only memories."""
    if not said:
        return []
    rows = Utterance.objects.filter(user=user, cut=True, message_id__in=[message.message_id for message in said])
    remaining = dict(rows.values_list("message_id", "text"))
    private = echoes_of(user.pk, Q(local_only=True)) if remote else None
    shown = []
    for message in said:
        text = remaining.get(message.message_id, message.text)
        if private:
            text = cut_out(text, private.spans(text, message.role, conversation_id, message.message_id))
        shown.append(replace(message, text=text or GAP) if text != message.text else message)
    return shown


def drop_messages(user: Any, message_ids: Iterable[int]) -> None:
    """Take back messages, as when one is replaced by another version, and whatever only they had taught."""
    ids = list(message_ids)
    with memory_lock(user.pk):
        elsewhere = Mention.objects.filter(memory__user=user).exclude(message_id__in=ids).values("memory")
        taught = Memory.objects.filter(user=user, message_id__in=ids, edited_at=None).exclude(pk__in=elsewhere)
        remove(list(taught.light()), restore_history=True)
        utterances = Utterance.objects.filter(user=user, message_id__in=ids)
        discard_summaries(user.pk, set(utterances.values_list("conversation_id", flat=True)))
        _drop(user, Q(message_id__in=ids))


def drop_conversation(user: Any, conversation_id: int, *, forget_learned: bool) -> None:
    here = Q(conversation_id=conversation_id)
    Distillation.objects.filter(here, user=user).delete()
    with memory_lock(user.pk):
        if forget_learned:
            forget(user, Memory.objects.filter(here, user=user).values_list("pk", flat=True), history="keep")
        Summary.objects.filter(here, user=user).delete()
        _drop(user, here)


def _drop(user: Any, which: Q) -> None:
    Utterance.objects.filter(which, user=user).delete()
    Mention.objects.filter(which, memory__user=user).delete()
    Memory.objects.filter(which, user=user).update(quote="", message_id=None, conversation_id=None)


def _was_under_way(said: Sequence[Said], forgot_at: datetime | None) -> bool:
    """A reply begun before the last forgetting may repeat it, and nothing is left to check that against."""
    is_reply = len(said) == 1 and said[0].role == "assistant"
    return is_reply and forgot_at is not None and said[0].said_at <= forgot_at
