"""Made-up exports of ChatGPT and Open WebUI, and ways to look at what a user has."""

import io

from companion.moving.exporting import write_export

RIVERS = {"rivers.md": "A **meander** is a wide loop that a river carves across flat land."}


def node(parent, role, text, **more):
    return {
        "parent": parent,
        "message": {
            "author": {"role": role},
            "create_time": 1700000000,
            "content": {"content_type": "text", "parts": [text]},
            **more,
        },
    }


CHATGPT = {
    "id": "one",
    "title": "Moving",
    "create_time": 1699999999.5,
    "current_node": "d",
    "mapping": {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "I live in Bern.\ud83d"),
        "c": node("a", "assistant", "search()", recipient="browser"),
        "d": node("c", "assistant", "Kept.【3†source】"),
        "b": node("a", "assistant", "Abandoned."),
    },
}
OPEN_WEBUI = {
    "id": "two",
    "title": "Theirs",
    "created_at": 1700000000,
    "chat": {
        "history": {
            "currentId": "y",
            "messages": {
                "x": {"role": "user", "content": "Hi"},
                "y": {"parentId": "x", "role": "assistant", "content": "Ho"},
            },
        }
    },
}


def said(user):
    return [
        (chat.title, [one.content for one in chat.messages.order_by("pk")])
        for chat in user.conversations.order_by("pk")
    ]


def exported(user):
    write_export(user, file := io.BytesIO())
    return file.getvalue()
