"""How far each message may travel.

A memory knows its messages, and a reply knows the messages and memories that it was given. So whatever is withheld
holds back everything that derives from it, however it was reworded. Every search, summary and embedder reads
`open_text`, which is set here alone, and the history in a prompt comes from `for_model`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from django.db.models import Q, Value
from django.db.models.functions import Greatest

from memory.models import Forgetting, Memory, Mention, Reach, Utterance
from memory.rebuilding import discard_summaries, request_indexing
from memory.said import Said
from text.clauses import cut_out

Handler = Callable[[int, Sequence[Utterance]], None]
_handlers: list[Handler] = []
_TEXT_AND_INDEX = ("text", "open_text", "terms", "vector")


def on_reach_change(handler: Handler) -> Handler:
    """handler(user_id, utterances) runs inside the transaction that changes what of these may leave."""
    _handlers.append(handler)
    return handler


def for_model(user_id: int, said: Sequence[Said], *, remote: bool) -> list[Said]:
    """Those of a conversation's own messages that a model may be given there, without their secrets."""
    copies = Utterance.objects.filter(user_id=user_id, message_id__in=[message.message_id for message in said])
    strictest_allowed = Reach.CONVERSATION if remote else Reach.LOCAL_MODEL
    restricted = copies.filter(Q(cut=True) | Q(reach__gt=strictest_allowed))
    allowed_texts = {}
    for message_id, text, level in restricted.values_list("message_id", "text", "reach"):
        allowed_texts[message_id] = text if level <= strictest_allowed else ""
    shown = [replace(message, text=allowed_texts.get(message.message_id, message.text)) for message in said]
    return [message for message in shown if message.text.strip()]


def is_withheld(user_id: int, message_id: int) -> bool:
    """Whether any of the message must stay in its conversation."""
    return Utterance.objects.filter(user_id=user_id, message_id=message_id).withheld().exists()


def confine(user_id: int, which: Q, level: int) -> None:
    """Limit these messages for good. Call it under the lock, and `refresh` afterwards."""
    Utterance.objects.filter(which, user_id=user_id).update(limit=Greatest("limit", Value(level)))


def touched_by(memories: Sequence[Memory]) -> Q:
    """The messages that these memories rest on, and the replies that were given them."""
    ids = [memory.pk for memory in memories]
    sources = Mention.objects.filter(memory_id__in=ids).values("message_id")
    return Q(message_id__in=sources) | Q(given_memories__overlap=ids)


def refresh(user_id: int, *, changed: Collection[int] = (), everything: bool = False, same_words: bool = False) -> None:
    """Work out the reach of the `changed` messages and of all after them, or of everything. Call it under the lock.

    With `same_words`, only their origins have changed.
    """
    if not (changed or everything):
        return
    without_texts = Utterance.objects.filter(user_id=user_id).defer(*_TEXT_AND_INDEX)
    first_id = 0 if everything else min(changed)
    to_refresh = list(without_texts.filter(message_id__gte=first_id).order_by("message_id"))
    by_id = {one.message_id: one for one in to_refresh}
    given_ids = {message_id for one in to_refresh for message_id in one.given_messages}
    if earlier_ids := given_ids - set(by_id):
        by_id |= {one.message_id: one for one in without_texts.filter(message_id__in=earlier_ids)}

    memory_levels = _protected_memory_levels(user_id)
    source_levels = _source_message_levels(user_id, memory_levels)
    without_consent = _without_consent(user_id, [one.message_id for one in by_id.values() if one.private_spans])
    heritable_levels: dict[int, int] = {message_id: one.reach for message_id, one in by_id.items()}
    reach_changed = set()
    for one in to_refresh:  # a reply is only ever given what came before it, so one pass is enough
        level = max(  # the strictest wins
            _own_level(one, by_id),
            source_levels.get(one.message_id, Reach.OPEN),
            _inherited_level(one, memory_levels, heritable_levels),
        )
        reach = level
        if without_consent.intersection(one.given_messages):  # it may repeat the private matter in other words
            reach = max(level, Reach.CONVERSATION)
        # In an import, a private matter that is no memory yet holds back its own turn, and not the whole chat.
        heritable_levels[one.message_id] = level if one.imported else reach
        if reach != one.reach:
            one.reach = reach
            reach_changed.add(one.message_id)

    stale_ids = reach_changed if same_words else reach_changed | set(changed)
    if affected := [one for one in to_refresh if one.message_id in stale_ids or one.private_spans]:
        _set_open_texts(user_id, affected, without_consent, reach_changed)


def _inherited_level(reply: Utterance, memory_levels: Mapping[int, int], message_levels: Mapping[int, int]) -> int:
    """A reply may go no farther than any memory or message that it was given."""
    levels = [memory_levels.get(memory_id, Reach.OPEN) for memory_id in reply.given_memories]
    levels += [message_levels.get(message_id, Reach.OPEN) for message_id in reply.given_messages]
    return max(levels, default=Reach.OPEN)


def _own_level(utterance: Utterance, by_id: Mapping[int, Utterance]) -> int:
    if not utterance.screened:
        return max(utterance.limit, utterance.reach)
    question = by_id.get(utterance.answers or 0)
    if question and question.cut:  # the model read it as it was typed, secret and all
        return Reach.NOWHERE
    return utterance.limit


def _protected_memory_levels(user_id: int) -> dict[int, int]:
    """How far each protected or forgotten memory may go."""
    protected = Memory.with_forgotten.filter(Memory.PROTECTED | Q(forgetting__isnull=False), user_id=user_id)
    return {memory.pk: memory.reach for memory in protected.only("forgetting", "local_only", "persona_id", "status")}


def _source_message_levels(user_id: int, memory_levels: Mapping[int, int]) -> dict[int, int]:
    """A message may go no farther than a memory that says the same, and nowhere once it has been forgotten."""
    levels: dict[int, int] = defaultdict(int)
    if memory_levels:
        mentions = Mention.objects.filter(memory_id__in=memory_levels)
        for memory_id, message_id in mentions.values_list("memory_id", "message_id"):
            levels[message_id] = max(levels[message_id], memory_levels[memory_id])
    undoable = Forgetting.objects.filter(user_id=user_id, state=Forgetting.State.UNDOABLE)
    for message_ids in undoable.values_list("message_ids", flat=True):
        levels.update(dict.fromkeys(message_ids, Reach.NOWHERE))
    return levels


def _without_consent(user_id: int, message_ids: list[int]) -> set[int]:
    """Those of these private messages from which the user has not chosen to keep a private memory."""
    if not message_ids:
        return set()
    agreed = Memory.objects.filter(user_id=user_id).exclude(Memory.PROTECTED).exclude(sensitive_topic="")
    mentions = Mention.objects.filter(message_id__in=message_ids, memory__in=agreed)
    return set(message_ids) - set(mentions.values_list("message_id", flat=True))


def _set_open_texts(
    user_id: int, utterances: list[Utterance], without_consent: set[int], reach_changed: set[int]
) -> None:
    texts = Utterance.objects.filter(pk__in=[one.pk for one in utterances]).values_list("pk", "text", "open_text")
    stored = {pk: (text, open_text) for pk, text, open_text in texts}
    altered = []
    outdated = set()
    for one in utterances:
        one.text, before = stored[one.pk]
        one.open_text = one.text if one.reach == Reach.OPEN and not one.hidden else ""
        if one.open_text and one.message_id in without_consent:
            one.open_text = cut_out(one.text, map(tuple, one.private_spans))
        if one.open_text != before:
            one.index_anew(one.open_text)
            one.save(update_fields=["reach", "open_text", "terms", "vector", "embedder"])
            altered.append(one)
            if before:
                outdated.add(one.conversation_id)
        elif one.message_id in reach_changed:
            one.save(update_fields=["reach"])
    if outdated:
        discard_summaries(user_id, outdated)
    if any(one.open_text for one in altered):
        request_indexing(user_id)
    for handler in _handlers:
        handler(user_id, utterances)
