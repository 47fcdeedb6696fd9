"""What goes into the ledger."""

import time
from dataclasses import asdict, dataclass, field
from datetime import datetime

from django.utils import timezone

from companion.ledger.chain import append
from companion.ledger.models import Usage
from memory.changes import Change
from memory.locking import memory_lock
from memory.privacy.reach import is_withheld
from memory.privacy.secrets import without_secrets
from rag.answering.results import Search
from text.clauses import GAP

MEMORY_COMMAND = "order"  # as the ledgers of released versions have it


@dataclass
class Trace:
    """Filled in as a turn goes along."""

    decided: str = "model"  # or what code answered by itself: "care", "lesson", MEMORY_COMMAND…
    searches: list[Search] = field(default_factory=list)
    tool_calls: list[dict[str, str]] = field(default_factory=list)
    memory_ids: list[int] = field(default_factory=list)
    conclusion: int | None = None
    model: str = ""
    remote: bool = False
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    stopped_by: str = ""  # the budget that ran out
    failed: bool = False
    refused: bool = False
    timings: dict[str, int] = field(default_factory=dict)  # milliseconds from the start of the turn
    began: float = field(default_factory=time.monotonic)

    def reached(self, stage: str) -> None:
        self.timings.setdefault(stage, round((time.monotonic() - self.began) * 1000))


def record_turn(
    trace: Trace, *, user_id: int, conversation_id: int, message_id: int, asked_at: datetime, keep_content: bool
) -> None:
    trace.reached("end")
    content = asdict(trace)
    content["message"] = message_id
    content["conversation"] = conversation_id
    content["memories"] = content.pop("memory_ids")
    del content["began"]
    with memory_lock(user_id, savepoint=False):
        queries = [*content["searches"], *content["tool_calls"]]
        withheld = bool(queries) and is_withheld(user_id, message_id)
        for asked in queries:
            asked["query"] = GAP if withheld else without_secrets(asked["query"])
        append(user_id, "turn", content, keep_content=keep_content)
    waited = round((timezone.now() - asked_at).total_seconds() * 1000) - trace.timings["end"]
    first_word = trace.timings["first word"] + max(waited, 0) if "first word" in trace.timings else None
    tokens = trace.prompt_tokens + trace.completion_tokens
    Usage.objects.create(
        user_id=user_id,
        tokens=tokens,
        first_word_ms=first_word,
        failed=trace.failed,
        refused=trace.refused,
    )


def record_memory_change(change: Change) -> None:
    """By id alone, so that a memory's words live in one place."""
    append(change.user_id, "memory", {"action": change.action, "memories": list(change.memory_ids)})
