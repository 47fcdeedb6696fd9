"""A user's memories as JSON. The format is versioned: fields may be added, but none changes its meaning."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from common.users import User
from memory.editing import expire_due
from memory.models import Memory, Summary

FORMAT, VERSION = "companion.memories", 1

MEMORY_FIELDS = [
    *("id", "text", "kind", "status", "importance", "emotional_weight", "slot", "sensitive_topic", "happens_on"),
    *("quote", "message_id", "conversation_id", "source", "agent", "tags", "pinned", "local_only", "expires_at"),
    *("created_at", "said_at", "last_said_at", "repeats", "edited_at", "superseded_by", "superseded_at"),
    *("use_count", "last_used_at", "persona_id"),
]
SUMMARY_FIELDS = ["conversation_id", "text", "theme", "corrected", "tenor", "through_message_id", "updated_at"]


def export_memories(user: User) -> dict[str, object]:
    expire_due(user)
    summaries = Summary.objects.filter(user=user).order_by("pk")
    return {
        "format": FORMAT,
        "version": VERSION,
        "exported_at": timezone.now(),
        "memories": list(Memory.objects.filter(user=user).order_by("pk").values(*MEMORY_FIELDS)),
        "summaries": list(summaries.values(*SUMMARY_FIELDS)),
    }


def export_json(user: User) -> str:
    return json.dumps(export_memories(user), cls=DjangoJSONEncoder, ensure_ascii=False, indent=1)
