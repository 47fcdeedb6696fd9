"""The memories and summaries of our own export. They come after the conversations that they refer to."""

from dataclasses import dataclass, field

from companion.accounts.models import User
from companion.chat.models import Message, Reply
from companion.moving.own_items import MemoriesFile, MemoryCopyItem, MemoryItem, SummaryItem, moment_in, with_fields
from companion.personas.models import ClosedThread
from memory import export
from memory.changes import announce
from memory.models import Memory, Mention, Summary, Utterance
from memory.privacy import reach
from search.terms import terms

_LINKS = ("id", "message_id", "conversation_id", "superseded_by", "persona_id")


@dataclass
class Imported:
    """What is here by now."""

    # By their ids in the export.
    personas: dict[int, int] = field(default_factory=dict)
    conversations: dict[int, int] = field(default_factory=dict)
    messages: dict[int, Message] = field(default_factory=dict)
    # What each reply was given, by the reply's id here. The values still hold the export's ids.
    given_memories: list[tuple[int, list[int]]] = field(default_factory=list)
    origins: dict[int, MemoryCopyItem] = field(default_factory=dict)


def add_memories(user: User, exported: MemoriesFile, imported: Imported) -> None:
    """Call it with the user's memory locked."""
    stored = user.memories.values_list("pk", "text", "created_at")
    known = {(text, created_at.isoformat()): pk for pk, text, created_at in stored}
    ids: dict[int, int] = {}  # both by the id in the export
    added: dict[int, Memory] = {}
    for item in exported["memories"]:
        memory_id = known.get((item["text"], item["created_at"]))
        if memory_id is None:
            added[item["id"]] = _add_memory(user, item, imported)
            memory_id = added[item["id"]].pk
        ids[item["id"]] = memory_id

    for item in exported["memories"]:
        if item["id"] in added and item["superseded_by"]:
            Memory.objects.filter(pk=ids[item["id"]]).update(superseded_by=ids[item["superseded_by"]])
    for mention in exported["mentions"]:
        memory = added.get(mention["memory_id"])
        message = imported.messages.get(mention["message_id"]) if memory else None
        if memory and message:
            Mention.objects.create(
                memory=memory, quote=mention["quote"], message_id=message.pk, conversation_id=message.conversation_id
            )
    ClosedThread.objects.bulk_create(ClosedThread(memory=added[pk]) for pk in exported["closed_threads"] if pk in added)
    _restore_origins(user, ids, imported)
    for summary in exported["summaries"]:
        _add_summary(user, summary, imported)
    announce("added", list(added.values()))


def _add_memory(user: User, item: MemoryItem, imported: Imported) -> Memory:
    names = [name for name in export.MEMORY_FIELDS if name not in _LINKS]
    memory = with_fields(Memory(user=user), item, names)
    if message := imported.messages.get(item["message_id"]):
        memory.message_id = message.pk
        memory.conversation_id = message.conversation_id
    memory.persona_id = item["persona_id"] and imported.personas.get(item["persona_id"], 0)
    memory.terms = terms(memory.text)
    memory.save()
    return memory


def _restore_origins(user: User, memory_ids: dict[int, int], imported: Imported) -> None:
    def memories_here(ids: list[int]) -> list[int]:
        return [memory_ids[pk] for pk in ids if pk in memory_ids]

    def messages_here(ids: list[int]) -> list[int]:
        return [imported.messages[pk].pk for pk in ids if pk in imported.messages]

    for reply_id, given in imported.given_memories:
        Reply(pk=reply_id).memories.add(*memories_here(given))
        origin = {"given_memories": memories_here(given)}
        if item := imported.origins.get(reply_id):
            origin["given_memories"] = memories_here(item["given_memories"])
            origin["given_messages"] = messages_here(item["given_messages"])
        Utterance.objects.filter(user=user, message_id=reply_id).update(**origin)
    reach.refresh(user.pk, everything=True)


def _add_summary(user: User, item: SummaryItem, imported: Imported) -> None:
    conversation_id = imported.conversations.get(item["conversation_id"])
    if conversation_id is None:
        return
    through = imported.messages.get(item.get("through_message_id", 0))
    written = {
        "text": item["text"],
        "tenor": item["tenor"],
        "updated_at": moment_in(item["updated_at"]),
        "through_message_id": through.pk if through else 0,
        "theme": str(item.get("theme", ""))[:120],
        "corrected": bool(item.get("corrected")),
    }
    Summary.objects.get_or_create(user=user, conversation_id=conversation_id, defaults=written)
