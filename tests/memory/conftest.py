from datetime import UTC, datetime

import pytest

from companion.chat.conversations import import_transcript
from companion.chat.models import Message
from memory.distilling import request_distillation


@pytest.fixture
def say(owner, work_off):
    """say(*turns) imports a conversation and distils it. A turn that starts with "> " is the assistant's."""

    def conversation_of(*turns, on=None):
        when = {"created_at": datetime.fromisoformat(on).replace(hour=10, tzinfo=UTC)} if on else {}
        messages = [
            Message(role="assistant" if turn.startswith("> ") else "user", content=turn.removeprefix("> "), **when)
            for turn in turns
        ]
        conversation = import_transcript(owner, messages)
        request_distillation(owner, conversation.pk, whole=True)
        work_off()
        return conversation

    return conversation_of


@pytest.fixture
def known(owner):
    """known() lists the texts of the owner's memories."""

    def texts(status="active"):
        memories = owner.memories.active() if status == "active" else owner.memories.filter(status=status)
        return list(memories.order_by("pk").values_list("text", flat=True))

    return texts
