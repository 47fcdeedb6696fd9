"""One user with a very long history, among many. This runs inside an installation."""

import json
import time
from statistics import median

from django.db import connection
from django.test import Client

from benchmarks.seeding import memory_texts
from companion.accounts.models import User
from companion.chat.conversations import import_transcript
from companion.chat.models import Message
from memory.models import Memory
from search.terms import terms

USERS, MEMORIES, CHATS, MESSAGES_EACH = 1000, 50_000, 50, 2000


def print_pages() -> None:
    user, *others = User.objects.bulk_create(User(username=f"user{number}") for number in range(USERS))
    texts = memory_texts(MEMORIES)
    owned = [*((user, text) for text in texts), *((other, text) for other in others for text in texts[:20])]
    Memory.objects.bulk_create((Memory(user=who, text=text, terms=terms(text)) for who, text in owned), 2000)
    for number in range(CHATS):
        said = texts[number * 500 :][:MESSAGES_EACH]
        chat = import_transcript(
            user, [Message(role=("user", "assistant")[n % 2], content=text) for n, text in enumerate(said)]
        )
    connection.cursor().execute("VACUUM ANALYZE")
    (client := Client(headers={"Host": "127.0.0.1"})).force_login(user)
    pages = ["/", f"/chats/{chat.pk}/", "/chats/", "/chats/?q=violins", "/memories/", "/study/", "/personas/"]
    print(
        json.dumps(
            [
                (f"{page} with {MEMORIES:,} memories and {CHATS * MESSAGES_EACH:,} messages", _open(client, page))
                for page in pages
            ]
        )
    )


def _open(client: Client, page: str) -> str:
    times = []
    for _ in range(5):
        began = time.monotonic()
        assert client.get(page).status_code == 200, page
        times.append(time.monotonic() - began)
    return f"{median(times) * 1000:.0f} ms"
