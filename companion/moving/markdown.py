"""Chats and memories for people to read."""

from collections import defaultdict

from django.utils import timezone

from companion.accounts.models import User
from companion.chat.models import Conversation
from companion.chat.thread import readable_citations


def chat_as_markdown(chat: Conversation) -> str:
    messages = list(chat.messages.filter(shown=True).order_by("pk"))
    cited = defaultdict(list)
    for one in readable_citations(chat.user, [message.pk for message in messages]):
        cited[one.reply_id].append(
            {"document": one.document.name, "page": one.page, "quote": one.quote, "end": one.end}
        )
    parts, count = [f"# {chat}"], 0
    for message in messages:
        quotes = sorted(
            (one for one in cited[message.pk] + message.carried_citations if one["end"] is not None),
            key=lambda one: one["end"],
        )
        text = message.content
        notes: list[str] = []
        for number, one in reversed(list(enumerate(quotes, count + 1))):
            text = f"{text[: one['end']]}[^{number}]{text[one['end'] :]}"
            page = f", page {one['page']}" if one["page"] else ""
            notes.insert(0, f"[^{number}]: “{one['quote']}” ({one['document']}{page})")
        count += len(quotes)
        who = "You" if message.role == "user" else chat.persona or "Companion"
        parts += [f"## {who}, {timezone.localtime(message.created_at, chat.user.zone):%Y-%m-%d %H:%M}", text, *notes]
    return "\n\n".join(parts) + "\n"


def memories_as_markdown(user: User) -> str:
    lines, heading = ["# My memories"], ""
    for memory in user.memories.light().order_by("status", "pk"):
        if heading != (heading := memory.get_status_display()):
            lines.append(f"\n## {heading}\n")
        lines.append(
            f"- {memory.text} ({memory.said_at:%Y-%m-%d}"
            + (f": “{' '.join(memory.quote.split())}”)" if memory.quote else ")")
        )
    return "\n".join(lines) + "\n"
