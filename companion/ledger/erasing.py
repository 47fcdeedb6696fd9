"""Erasing content and salt. What is left is a digest of 256 random bits and more, so nothing can be guessed from it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from companion.accounts.models import SiteSettings
from companion.ledger.models import Record
from memory.forgetting.erasing import Forgotten
from memory.models import Utterance


def erase(records: QuerySet[Record]) -> None:
    records.exclude(salt="").update(salt="", content="", message_id=None, conversation_id=None, memory_ids=[])


def erase_conversation(user_id: int, conversation_id: int) -> None:
    erase(Record.objects.filter(user=user_id, conversation_id=conversation_id))


def erase_old_content() -> None:
    erase(Record.objects.filter(created_at__lt=timezone.now() - timedelta(SiteSettings.load().ledger_days)))


def follow_reach(user_id: int, utterances: Sequence[Utterance]) -> None:
    """A turn's record holds what it searched for, which derives from all that its reply was given."""
    if replies := [one.message_id for one in utterances if one.role == "assistant" and one.is_withheld]:
        erase(Record.objects.filter(user=user_id, kind="turn", message_id__in=replies))


def forget(forgotten: Forgotten) -> None:
    """This also reaches the turns of chats that memory has no copy of."""
    if forgotten.everything:
        erase(Record.objects.filter(user=forgotten.user_id, kind="turn"))
