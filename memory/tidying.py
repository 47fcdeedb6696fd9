"""Proposes which memories are junk or doubled. Nothing changes until the user agrees."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import F

from common.asking import Asker
from common.chat_models import distilling_model
from common.jobs import JobFailed, JobPostponed, enqueue
from common.leases import Lease
from common.users import User
from inference.errors import ModelError
from memory import labels
from memory.classifiers import gate, notes
from memory.forgetting.erasing import remove
from memory.indexing import index_memories
from memory.learning.comparing import relation_of
from memory.learning.realness import is_real
from memory.learning.reconciling import may_read, related
from memory.locking import memory_lock
from memory.models import Memory, MemoryQuerySet, Mention, TidyUp, Utterance
from memory.privacy import reach

MAY_BE_A_DOUBLE = 0.78  # closeness


@dataclass(frozen=True)
class Suggestion:
    memory: Memory
    doubles: Memory | None  # None for junk


def start(user: User) -> None:
    with memory_lock(user.pk):
        discard(user)
        enqueue(TidyUp.objects.create(user=user, total=_candidates(user).count()))


def discard(user: User) -> None:
    TidyUp.objects.filter(user=user).delete()


def current(user: User) -> TidyUp | None:
    """None once a finished one that found nothing has been overtaken by new memories."""
    job = TidyUp.objects.filter(user=user).first()
    found_nothing = job is not None and job.status == TidyUp.Status.READY and not suggestions(job)
    if job and found_nothing and _candidates(user).filter(pk__gt=job.last_memory_id).exists():
        return None
    return job


def tidy(job: TidyUp, lease: Lease) -> None:
    asker = Asker(distilling_model())
    try:
        index_memories(job.user_id, background=True)
        while memory := _candidates(job.user).filter(pk__gt=job.last_memory_id).order_by("pk").first():
            if may_read(asker, memory):
                job.proposals += _proposals_for(asker, memory, [pk for pk, _doubles in job.proposals])
            job.last_memory_id = memory.pk
            job.done += 1
            lease.advance(proposals=job.proposals, last_memory_id=job.last_memory_id, done=job.done)
    except ModelError as error:
        if error.permanent:
            raise JobFailed(str(error)) from error
        raise JobPostponed(str(error)) from error
    with lease.finishing():
        pass


def suggestions(job: TidyUp) -> list[Suggestion]:
    """Those whose memories are still there."""
    current = _candidates(job.user).in_bulk([pk for pair in job.proposals for pk in pair if pk])
    return [
        Suggestion(current[pk], current.get(doubles))
        for pk, doubles in job.proposals
        if pk in current and (doubles is None or doubles in current)
    ]


def apply(user: User, memory_ids: Collection[int]) -> int:
    """Remove those of the proposed memories that the user ticked. Their messages stay as they are."""
    with memory_lock(user.pk):
        job = TidyUp.objects.filter(user=user).first()
        proposed = suggestions(job) if job else []
        agreed = [one for one in proposed if one.memory.pk in memory_ids]
        for one in agreed:
            if one.doubles:
                _merge(one.memory, into=one.doubles)
        remove([one.memory for one in agreed])
        reach.refresh(user.pk, everything=True)
        discard(user)
        return len(agreed)


def _candidates(user: User) -> MemoryQuerySet:
    return Memory.objects.filter(user=user).active().light()


def _proposals_for(asker: Asker, memory: Memory, proposed: list[int]) -> list[list[int | None]]:
    if memory.pinned:
        return []
    if memory.source == Memory.Source.LEARNED and not memory.edited_at and _is_junk(asker, memory):
        return [[memory.pk, None]]
    older = _candidates(memory.user).filter(
        pk__lt=memory.pk, local_only=memory.local_only, persona_id=memory.persona_id
    )
    for other, closeness in related(older.exclude(pk__in=proposed), memory.user_id, memory.text, private=True):
        if closeness >= MAY_BE_A_DOUBLE and relation_of(asker, other.text, memory.text) == "same":
            return [[memory.pk, other.pk]]
    return []


def _is_junk(asker: Asker, memory: Memory) -> bool:
    """Either the note says nothing lasting, or its message would not be learned from today."""
    if notes.verdict(labels.scores(notes.classifier, [memory.text], background=True)[0]) == "junk":
        return True
    source = Utterance.objects.filter(user_id=memory.user_id, message_id=memory.message_id or 0).light().first()
    if not (source and source.open_text):
        return False
    (scores,) = labels.scores(gate.classifier, [source.open_text], background=True)
    return scores["personal"] < gate.SURE and not is_real(asker, source.open_text[: labels.LONGEST_TEXT])


def _merge(double: Memory, *, into: Memory) -> None:
    """The one that stays takes over its origin, so that forgetting it later reaches as far."""
    double.mentions.exclude(message_id__in=Mention.objects.filter(memory=into).values("message_id")).update(memory=into)
    given_it = list(Utterance.objects.filter(user_id=into.user_id, given_memories__contains=[double.pk]).light())
    for reply in given_it:
        reply.given_memories.append(into.pk)
    Utterance.objects.bulk_update(given_it, ["given_memories"], batch_size=500)
    Memory.objects.filter(superseded_by=double).update(superseded_by=into)
    tags = list(dict.fromkeys([*into.tags, *double.tags]))
    Memory.objects.filter(pk=into.pk).update(repeats=F("repeats") + double.repeats + 1, tags=tags)
