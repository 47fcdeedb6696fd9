"""The writes that learning makes. Each refuses, by returning None or False, what rests on words that have changed.

A source is the Utterance as the caller read it. If it differs now, something was forgotten in between: read it again.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone

from memory.changes import announce
from memory.clauses import find_quote
from memory.locking import memory_lock
from memory.models import Memory, Mention, Summary, Utterance
from memory.preferences import memory_mode
from memory.screening import rescreen
from memory.secrets import secret_spans
from search.terms import terms


def add(user: Any, text: str, source: Utterance, quote: str, **fields: Any) -> Memory | None:
    """Store a memory that rests on `quote`. `fields` are Memory's. Its vector comes with the next indexing."""
    with memory_lock(user.pk):
        if not _may_rest_on(user, source, quote) or secret_spans(text):
            return None
        if known := Memory.objects.filter(user=user, message_id=source.message_id, text=text).first():
            return known
        where = {"message_id": source.message_id, "conversation_id": source.conversation_id, "quote": quote}
        memory = Memory(user=user, text=text, terms=terms(text), said_at=source.said_at, **where)
        memory.last_said_at = source.said_at
        for name, value in fields.items():
            setattr(memory, "source" if name == "origin" else name, value)
        if memory.status == Memory.Status.SUPERSEDED and not memory.superseded_at:
            memory.superseded_at = memory.superseded_by.said_at if memory.superseded_by else source.said_at
        memory.save()
        Mention.objects.create(memory=memory, **where)
        if memory.sensitive_topic or memory.is_protected:
            rescreen(user.pk, [memory])
        announce("added", [memory])
        return memory


def strengthen(user: Any, memory: Memory, source: Utterance, quote: str, *, expires_at: datetime | None = None) -> bool:
    """Note a repeat, once for each message. With `expires_at`, a passing thing lasts until then at least."""
    with memory_lock(user.pk):
        row = Memory.objects.filter(user=user, pk=memory.pk, text=memory.text)
        if not (row.exists() and _may_rest_on(user, source, quote)):
            return False
        place = {"conversation_id": source.conversation_id, "quote": quote}
        if Mention.objects.get_or_create(memory=memory, message_id=source.message_id, defaults=place)[1]:
            row.update(repeats=F("repeats") + 1, last_said_at=Greatest("last_said_at", source.said_at))
            if expires_at and row.filter(expires_at__lt=expires_at).update(expires_at=expires_at):
                row.filter(status=Memory.Status.EXPIRED).update(status=Memory.Status.ACTIVE)
            if memory.sensitive_topic or memory.is_protected:
                rescreen(user.pk, [memory])
            announce("strengthened", [memory])
        return True


def supersede(user: Any, old: Memory, new: Memory | None, *, at: datetime | None = None) -> bool:
    """Turn `old` into history as of `at`, by default when `new` was said. Nothing said before an edit overrides it."""
    with memory_lock(user.pk):
        mine = Memory.objects.filter(user=user).light()
        current = mine.filter(pk=old.pk, text=old.text).exclude(status=Memory.Status.SUPERSEDED).first()
        at = at or (new.said_at if new else timezone.now())
        if current is None or (current.edited_at and at < current.edited_at):
            return False
        if new and not mine.filter(pk=new.pk, superseded_by=None).exclude(pk=old.pk).exists():
            return False
        if current.status == Memory.Status.PENDING:
            current.local_only = True  # never agreed to, so its words stay protected as history
        elif new and (current.pinned or current.is_protected):
            new.persona_id = current.persona_id
            new.pinned, new.local_only = new.pinned or current.pinned, new.local_only or current.local_only
            new.save(update_fields=["pinned", "local_only", "persona_id"])
            rescreen(user.pk, [new])
        for memory in (old, current):
            memory.status, memory.superseded_by, memory.superseded_at = Memory.Status.SUPERSEDED, new, at
        current.save(update_fields=["status", "superseded_by", "superseded_at", "local_only"])
        announce("superseded", [current])
        return True


def mark_distilled(source: Utterance) -> bool:
    return bool(Utterance.objects.filter(pk=source.pk, text=source.text, distilled=False).update(distilled=True))


def save_summary(
    user: Any, text: str, tenor: str, *, read: Sequence[Utterance], previous: Summary | None = None
) -> Summary | None:
    """Store the summary written from the open text of `read`, oldest first, and from the `previous` summary."""
    with memory_lock(user.pk):
        rows = Utterance.objects.filter(user=user, pk__in=[each.pk for each in read])
        if dict(rows.values_list("pk", "open_text")) != {each.pk: each.open_text for each in read}:
            return None
        if previous and not Summary.objects.filter(pk=previous.pk, text=previous.text).exists():
            return None
        written = {
            "text": text,
            "tenor": tenor[:40],
            "through_message_id": read[-1].message_id,
            "updated_at": read[-1].said_at,
        }
        return Summary.objects.update_or_create(written, user=user, conversation_id=read[-1].conversation_id)[0]


def _may_rest_on(user: Any, source: Utterance, quote: str) -> bool:
    unchanged = Utterance.objects.filter(user=user, pk=source.pk, text=source.text, role="user")
    return bool(find_quote(source.text, quote)) and unchanged.exists() and memory_mode(user) != "off"
