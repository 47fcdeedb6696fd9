"""Makes one user with a very long history, among many. This runs inside an installation."""

import json

import numpy as np
from django.db import connection

from benchmarks.seeding import cookie_of, memory_texts
from companion.accounts.models import User
from companion.accounts.tokens import issue_token
from companion.chat.conversations import start_conversation
from companion.chat.models import Message
from inference.catalogue import ENCODERS
from memory.models import Memory, Utterance
from search.terms import terms

USERS, MEMORIES, CHATS, MESSAGES_EACH = 1000, 50_000, 50, 2000
DIMENSIONS = 384

_chance = np.random.default_rng(0)


def print_veteran() -> None:
    """Their session cookie, a token, and one of their conversations, as JSON."""
    user, *others = User.objects.bulk_create(User(username=f"user{number}", welcomed=True) for number in range(USERS))
    texts = memory_texts(MEMORIES)
    owned = [*((user, text) for text in texts), *((other, text) for other in others for text in texts[:20])]
    Memory.objects.bulk_create((Memory(user=who, text=text, **_indexed(text)) for who, text in owned), 1000)
    chats = [_add_chat(user, texts[number * 500 :][:MESSAGES_EACH]) for number in range(CHATS)]
    connection.cursor().execute("VACUUM ANALYZE")
    print(json.dumps([cookie_of(user), issue_token(user, "benchmark"), chats[-1]]))


def _add_chat(user: User, texts: list[str]) -> int:
    chat = start_conversation(user, title=texts[0])
    messages = Message.objects.bulk_create(
        Message(conversation=chat, role=("user", "assistant")[n % 2], content=text) for n, text in enumerate(texts)
    )
    connection.cursor().execute(
        "UPDATE chat_message SET follows = id - 1 WHERE conversation_id = %s AND id > %s", [chat.pk, messages[0].pk]
    )
    Utterance.objects.bulk_create(
        Utterance(
            user=user,
            conversation_id=chat.pk,
            message_id=one.pk,
            role=one.role,
            said_at=one.created_at,
            text=one.content,
            open_text=one.content,
            screened=True,
            distilled=True,
            **_indexed(one.content),
        )
        for one in messages
    )
    return chat.pk


def _indexed(text: str) -> dict[str, object]:
    """Random vectors cost a search as much as real ones."""
    vector = (_chance.standard_normal(DIMENSIONS) / DIMENSIONS**0.5).round(2).tolist()
    return {"terms": terms(text), "vector": vector, "embedder": ENCODERS["embedder"]}
