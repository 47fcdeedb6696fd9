"""Fits a proposal in among what is known: a repeat strengthens, a change supersedes, and the rest stands side by side."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import F
from django.db.models.functions import Greatest

from common.asking import Asker
from memory.categories import KINDS, fields_for
from memory.changes import announce
from memory.learning.comparing import adds_detail, relation_of
from memory.learning.proposals import Proposal
from memory.models import Memory, MemoryQuerySet, Mention, Reach, Utterance
from memory.recall.querying import Query
from memory.recall.ranking import nearest
from search.terms import content_terms, terms

MOST_COMPARED = 3
RELATED = 0.6  # the closeness of notes that may bear on each other, such as a home and a move
NEARLY_THE_SAME = 0.93


@dataclass
class Fit:
    repeats: Memory | None = None
    replaces: list[Memory] = field(default_factory=list)
    replaced_by: Memory | None = None  # what was said later, as happens in an import


def fit_of(asker: Asker, proposal: Proposal, source: Utterance) -> Fit:
    """Raises ModelError."""
    known = Memory.objects.filter(user_id=source.user_id).exclude(status=Memory.Status.SUPERSEDED)
    fit = Fit()
    for memory, closeness in related(known, source.user_id, proposal.text, private=bool(proposal.private_topic)):
        is_newer = (memory.edited_at or memory.last_said_at) > source.said_at
        if not may_read(asker, memory):
            relation = "same" if closeness >= NEARLY_THE_SAME or memory.text == proposal.text else "both"
        elif is_newer:
            relation = relation_of(asker, proposal.text, memory.text)
        else:
            relation = relation_of(asker, memory.text, proposal.text)

        if relation == "same" and (is_newer or not adds_detail(asker, proposal.text, memory.text)):
            fit.repeats = memory
            break
        if relation != "both" and is_newer:
            fit.replaced_by = memory
        elif relation != "both":
            fit.replaces.append(memory)
    return fit


def related(known: MemoryQuerySet, user_id: int, text: str, *, private: bool = False) -> list[tuple[Memory, float]]:
    """The few notes that are worth a question to the model, closest first."""
    words = set(content_terms(text))
    near = nearest(Query(user_id, text, private=private), known, MOST_COMPARED)
    found = [(memory, closeness) for memory, closeness in near if closeness >= RELATED or words & set(memory.terms)]
    return found[:MOST_COMPARED]


def may_read(asker: Asker, memory: Memory) -> bool:
    if memory.status == Memory.Status.PENDING:
        return False
    return not (memory.local_only and asker.model.remote)


def store(proposal: Proposal, fit: Fit, source: Utterance, origin: str) -> Memory:
    """The memory that now holds the proposal. Call it under the lock, and refresh the messages' reach afterwards."""
    current = Memory.objects.filter(user_id=source.user_id).exclude(status=Memory.Status.SUPERSEDED).light()

    def unchanged(memory: Memory | None) -> Memory | None:
        return current.filter(pk=memory.pk, text=memory.text).first() if memory else None

    holder = unchanged(fit.repeats) or current.filter(text=proposal.text).first()
    if holder:
        _strengthen(holder, proposal, source)
    else:
        holder = _add(proposal, source, origin, unchanged(fit.replaced_by))
    for old in filter(None, map(unchanged, fit.replaces)):
        if old != holder and holder.status != Memory.Status.SUPERSEDED:
            _supersede(old, holder, source.said_at)
    return holder


def _add(proposal: Proposal, source: Utterance, origin: str, replaced_by: Memory | None) -> Memory:
    where = {"message_id": source.message_id, "conversation_id": source.conversation_id, "quote": proposal.quote}
    memory = Memory(
        user_id=source.user_id,
        text=proposal.text,
        terms=terms(proposal.text),
        kind=KINDS[proposal.category],
        source=origin,
        status=Memory.Status.PENDING if proposal.private_topic else Memory.Status.ACTIVE,
        sensitive_topic=proposal.private_topic,
        local_only=source.reach == Reach.LOCAL_MODEL,
        emotional_weight=proposal.emotional_weight,
        happens_on=proposal.happens_on,
        expires_at=proposal.expires_at,
        said_at=source.said_at,
        last_said_at=source.said_at,
        **fields_for(proposal.category),
        **where,
    )
    if replaced_by and not proposal.private_topic:
        memory.status = Memory.Status.SUPERSEDED
        memory.superseded_by, memory.superseded_at = replaced_by, replaced_by.said_at
    memory.save()
    Mention.objects.create(memory=memory, **where)
    announce("added", [memory])
    return memory


def _strengthen(memory: Memory, proposal: Proposal, source: Utterance) -> None:
    place = {"conversation_id": source.conversation_id, "quote": proposal.quote}
    _mention, is_new = Mention.objects.get_or_create(memory=memory, message_id=source.message_id, defaults=place)
    if not is_new:
        return
    row = Memory.objects.filter(pk=memory.pk)
    row.update(repeats=F("repeats") + 1, last_said_at=Greatest("last_said_at", source.said_at))
    if proposal.expires_at and row.filter(expires_at__lt=proposal.expires_at).update(expires_at=proposal.expires_at):
        row.filter(status=Memory.Status.EXPIRED).update(status=Memory.Status.ACTIVE)
    announce("strengthened", [memory])


def _supersede(old: Memory, new: Memory, at: datetime) -> None:
    """The new note takes over how the old one was pinned and protected."""
    new.pinned = new.pinned or old.pinned
    new.local_only = new.local_only or old.local_only
    new.persona_id = new.persona_id or old.persona_id
    new.save(update_fields=["pinned", "local_only", "persona_id"])
    old.local_only = old.local_only or old.status == Memory.Status.PENDING  # never agreed to, so it stays protected
    old.status = Memory.Status.SUPERSEDED
    old.superseded_by = new
    old.superseded_at = at
    old.save(update_fields=["status", "superseded_by", "superseded_at", "local_only"])
    announce("superseded", [old])
