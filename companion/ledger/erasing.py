"""Erasing content and salt. What is left is a digest of 256 random bits and more, so nothing can be guessed from it."""

import json
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from companion.accounts.models import SiteSettings
from companion.ledger.models import Record
from memory.forget import Forgotten


def erase(records: QuerySet[Record]) -> None:
    records.exclude(salt="").update(salt="", content="", message_id=None, conversation_id=None, memory_ids=[])


def erase_conversation(user_id: int, conversation_id: int) -> None:
    erase(Record.objects.filter(user=user_id, conversation_id=conversation_id))


def erase_old_content() -> None:
    erase(Record.objects.filter(created_at__lt=timezone.now() - timedelta(SiteSettings.load().ledger_days)))


def forget(forgotten: Forgotten) -> None:
    """Whole conversations, because a follow-up is searched with words from the turns before it."""
    turns = Record.objects.filter(user=forgotten.user_id, kind="turn")
    if not forgotten.everything:
        by_tools = turns.filter(content__contains='"tool":').values_list("pk", "content")
        telling = [
            pk
            for pk, content in by_tools
            if any(forgotten.repeated_in(call["query"]) for call in json.loads(content)["tool_calls"])
        ]
        turns = turns.filter(
            Q(conversation_id__in=forgotten.conversation_ids)
            | Q(memory_ids__overlap=list(forgotten.memory_ids))
            | Q(pk__in=telling)
        )
    erase(turns)
