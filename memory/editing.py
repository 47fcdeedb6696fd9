"""The changes that a user makes to their memories. Bad input raises Refused, and a memory that is gone Http404."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Refused
from common.text import clean_text
from memory.changes import announce
from memory.echoes import Fact
from memory.forget import forget_facts
from memory.indexing import index_at_once
from memory.learning.gist import gist_of
from memory.learning.proposals import Proposal
from memory.locking import memory_lock
from memory.models import Memory
from memory.rebuilding import request_indexing
from memory.screening import facts_of, rescreen
from memory.secrets import secret_spans
from memory.sensitive import topic_of_fact
from search.terms import terms

MAX_TEXT = 1000
MAX_TAGS = 20
MAX_TAG = 50

_KEEP: Any = object()


def get_memory(user: Any, memory_id: int) -> Memory:
    return get_object_or_404(Memory.objects.light(), user=user, pk=memory_id)


def add_memory(
    user: Any,
    text: str,
    *,
    kind: str = Memory.Kind.FACT,
    tags: Iterable[str] = (),
    pinned: bool = False,
    local_only: bool = False,
    expires_at: datetime | None = None,
    source: str = Memory.Source.WRITTEN,
    agent: str = "",
    agreed: bool = True,
) -> Memory:
    """Active at once, since writing it down is consent, unless a model wrote it. Writing the same text again gives the same memory."""
    text, tags = _checked_text(text), _checked_tags(tags)
    with memory_lock(user.pk):
        same = Memory.objects.filter(user=user, terms__contains=terms(text), text=text).active().light().first()
        if same:
            Memory.objects.filter(pk=same.pk).update(repeats=F("repeats") + 1, last_said_at=timezone.now())
            flags: dict[str, Any] = {"pinned": pinned or same.pinned, "local_only": local_only or same.local_only}
            return update_memory(user, same.pk, tags=[*same.tags, *tags], **flags)
        memory = Memory.objects.create(
            user=user,
            text=text,
            terms=terms(text),
            kind=_checked_kind(kind),
            slot=gist_of(text, instruction=kind == Memory.Kind.INSTRUCTION).slot,
            importance=Proposal(text, "", kind).importance,
            sensitive_topic=topic_of_fact(text),
            status=Memory.Status.ACTIVE if agreed or not topic_of_fact(text) else Memory.Status.PENDING,
            tags=tags,
            pinned=pinned,
            local_only=local_only,
            expires_at=_checked_expiry(expires_at),
            source=source,
            agent=agent[:100],
        )
        if memory.is_protected:
            rescreen(user.pk, [memory])
        announce("added", [memory])
    index_at_once(user.pk, Memory.objects.filter(pk=memory.pk))
    return memory


def edit_memory(user: Any, memory_id: int, text: str, *, erase: bool = False) -> Memory:
    """Reword a memory. The old wording is forgotten as if it had been deleted."""
    text = _checked_text(text)
    with memory_lock(user.pk):
        memory = get_memory(user, memory_id)
        if text == memory.text:
            return memory
        (old,) = facts_of([memory])
        forget_facts(user.pk, [_withdrawn(old, memory.text, text)], [memory.pk], erase=erase)
        memory.mentions.update(quote="")
        memory.text, memory.terms, memory.quote, memory.vector, memory.embedder = text, terms(text), "", None, ""
        memory.edited_at = memory.last_said_at = timezone.now()
        memory.sensitive_topic, memory.happens_on = topic_of_fact(text), None
        memory.slot = gist_of(text, instruction=memory.kind == Memory.Kind.INSTRUCTION).slot
        memory.save()
        if memory.is_protected:
            rescreen(user.pk, [memory])
        announce("edited", [memory])
    index_at_once(user.pk, Memory.objects.filter(pk=memory.pk))
    return memory


def update_memory(
    user: Any,
    memory_id: int,
    *,
    kind: str | None = None,
    tags: Iterable[str] | None = None,
    pinned: bool | None = None,
    local_only: bool | None = None,
    expires_at: datetime | None = _KEEP,
    persona_id: int | None = _KEEP,
) -> Memory:
    """Change what is given and leave the rest. `expires_at=None` means never."""
    with memory_lock(user.pk):
        memory = get_memory(user, memory_id)
        was_local, was_for = memory.local_only, memory.persona_id
        memory.persona_id = was_for if persona_id is _KEEP else persona_id
        memory.kind = memory.kind if kind is None else _checked_kind(kind)
        memory.tags = memory.tags if tags is None else _checked_tags(tags)
        memory.pinned = memory.pinned if pinned is None else pinned
        memory.local_only = was_local if local_only is None else local_only
        if expires_at is not _KEEP and expires_at != memory.expires_at:
            memory.expires_at = _checked_expiry(expires_at)
            if memory.status == Memory.Status.EXPIRED:
                memory.status = Memory.Status.ACTIVE
        memory.save(update_fields=["kind", "tags", "pinned", "local_only", "expires_at", "status", "persona_id"])
        if (memory.local_only, memory.persona_id) != (was_local, was_for):
            rescreen(user.pk, [memory])
            request_indexing(user.pk)
        announce("updated", [memory])
        return memory


def approve(user: Any, memory_ids: Iterable[int]) -> int:
    """Agree to these pending memories, and return how many there were."""
    with memory_lock(user.pk):
        waiting = Memory.objects.filter(user=user, pk__in=list(memory_ids), status=Memory.Status.PENDING)
        memories = list(waiting.light())
        waiting.update(status=Memory.Status.ACTIVE)
        for memory in memories:
            memory.status = Memory.Status.ACTIVE
        if memories:
            rescreen(user.pk, memories)
            request_indexing(user.pk)
        announce("approved", memories)
        return len(memories)


def expire_due(user: Any) -> None:
    """Bring statuses up to date before listing by them. Recall goes by the date itself."""
    due = Memory.objects.filter(user=user, status=Memory.Status.ACTIVE, expires_at__lte=timezone.now())
    due.update(status=Memory.Status.EXPIRED)


def _withdrawn(old: Fact, old_text: str, new_text: str) -> Fact:
    """What an edit takes back: the words that it drops, none if it only adds, and all if it turns the meaning."""
    if dropped := old.words - set(terms(new_text)):
        words = dropped
    else:
        before, after = (set(re.findall(r"[\w']+", text.casefold())) for text in (old_text, new_text))
        only_adds = before <= after and not re.search(r"\b(?:no|not|never|used)\b|n't", " ".join(after - before))
        words = frozenset() if only_adds else old.words
    return Fact(words, old.names & words, old.quotes, old.conversation_ids)


def _checked_text(text: str) -> str:
    text = " ".join(clean_text(text).split())
    if not text:
        raise Refused(_("A memory needs some text."))
    if len(text) > MAX_TEXT:
        raise Refused(_("A memory can be %d characters long at most. Split it into several.") % MAX_TEXT)
    if secret_spans(text):
        raise Refused(_("That looks like a password, a key or a card number, and those are never kept in memory."))
    return text


def _checked_tags(tags: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, (" ".join(clean_text(tag).split()) for tag in tags))))
    if len(cleaned) > MAX_TAGS or any(len(tag) > MAX_TAG for tag in cleaned):
        limits = {"tags": MAX_TAGS, "length": MAX_TAG}
        raise Refused(_("A memory can have %(tags)d tags at most, each of up to %(length)d characters.") % limits)
    return cleaned


def _checked_kind(kind: str) -> str:
    if kind not in Memory.Kind.values:
        raise Refused(_("The kind must be one of: %s.") % ", ".join(Memory.Kind.values))
    return kind


def _checked_expiry(expires_at: datetime | None) -> datetime | None:
    if expires_at and timezone.is_naive(expires_at):
        expires_at = timezone.make_aware(expires_at)
    if expires_at and expires_at <= timezone.now():
        raise Refused(_("The expiry must lie in the future."))
    return expires_at
