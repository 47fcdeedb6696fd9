"""Reads our own export into an account, giving every row a new id. What was forgotten stays withheld."""

import json
import zipfile
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, Any

from django.utils.translation import gettext as _

from common.errors import Refused
from companion.accounts.forms import PreferencesForm
from companion.accounts.models import User
from companion.chat.models import Conversation, Message
from companion.conclusions.models import Conclusion
from companion.moving import library
from companion.moving import own_format as fields
from companion.moving.choices import NamedCollection, find_collection, find_model
from companion.moving.json_items import json_items
from companion.moving.memory_import import Imported, add_memories
from companion.moving.models import Import
from companion.moving.own_format import MANIFEST
from companion.moving.own_items import (
    ConversationItem,
    MessageItem,
    PersonaItem,
    present,
    with_fields,
)
from companion.moving.own_messages import add_messages
from companion.moving.study_import import add_conclusion, add_own_card, add_plan, add_studied
from companion.personas.access import available_to
from companion.personas.forms import redrawn
from companion.personas.models import Persona, Relationship
from companion.tutor.models import Plan
from memory.locking import memory_lock
from memory.preferences import set_memory_mode
from memory.rebuilding import request_indexing

__all__ = ["MANIFEST", "Reader", "is_own"]


def is_own(job: Import) -> bool:
    return job.user.conversations.filter(pk__in=job.conversation_ids[:1], origin__startswith="companion:").exists()


class Reader:
    def __init__(
        self,
        user: User,
        archive: zipfile.ZipFile,
        skipping: Callable[[str], AbstractContextManager[None]],
        *,
        resumed: set[int],
    ) -> None:
        """`resumed` are the conversations that an interrupted run of the same import added."""
        self.user = user
        self._archive = archive
        self._skipping = skipping
        self._resumed = resumed
        self._missing: list[NamedCollection] = []
        self._dropped_themes: dict[int, list[int]] = {}  # by the id of the persona here, with the export's ids
        self._imported = Imported()

    def open(self, name: str) -> IO[bytes]:
        try:
            return self._archive.open(name)
        except KeyError:
            raise Refused(_("The export lacks %(name)s.") % {"name": name}) from None

    def before_conversations(self) -> None:
        about = next(json_items(self.open(MANIFEST)), None)
        if (
            not isinstance(about, dict)
            or about.get("format") != fields.FORMAT
            or not isinstance(about.get("version"), int)
        ):
            raise Refused(_("The export's companion.json is damaged."))
        if about["version"] > fields.VERSION:
            raise Refused(_("The export comes from a newer Companion. Upgrade this one first."))
        if not self.user.conversations.exists():
            with self._skipping(_("Preferences")):
                PreferencesForm(about | {"email": self.user.email}, instance=self.user).save_if_valid()
                set_memory_mode(self.user, about["memory_mode"])
        for item in self._items_if_any("library.json"):
            self._add_folder(item)
        for item in self._items("personas.json"):
            with self._skipping(_("A persona")):
                self._add_persona(item)

    def add_conversation(self, item: ConversationItem) -> tuple[int, bool]:
        """Its id here, and whether it is new."""
        origin = item["origin"] or f"companion:{item['created_at']}"
        chats = self.user.conversations
        known = chats.filter(origin=origin).first() or chats.filter(created_at=item["created_at"], origin="").first()
        if known:
            chat = known
            messages = _matching(known, item["messages"])
        else:
            chat, messages = self._add_chat(origin, item)
        self._imported.conversations[item["id"]] = chat.pk
        self._imported.messages |= {old: _light(message) for old, message in messages.items()}
        if not known or known.pk in self._resumed:
            self._note_origins([(messages[one["id"]].pk, one) for one in item["messages"] if one["id"] in messages])
        return chat.pk, not known

    def _add_chat(self, origin: str, item: ConversationItem) -> tuple[Conversation, dict[int, Message]]:
        chat = Conversation(user=self.user, origin=origin, persona_id=self._imported.personas.get(item["persona_id"]))
        with_fields(chat, item, [*fields.CONVERSATION, *present(item, fields.CONVERSATION_EXTRAS)])
        chat.collection_ids = self._collection_ids(item.get("collections"))
        chat.model = find_model(item.get("model"))
        chat.save()
        return chat, add_messages(chat, item["messages"], self._archive)

    def _note_origins(self, exported: Sequence[tuple[int, MessageItem]]) -> None:
        """What each reply was given, to be restored once the memories are here."""
        for message_id, item in exported:
            if item["reply"]:
                self._imported.given_memories.append((message_id, item["reply"]["memories"]))
            copy = item["memory_copy"]
            if copy and "given_messages" in copy:
                self._imported.origins[message_id] = copy

    def after_conversations(self) -> None:
        library.read_own_documents(self.user)
        self._drop_themes()
        with self._skipping(_("Memories")), memory_lock(self.user.pk):
            add_memories(self.user, json.load(self.open("memories.json")), self._imported)
        for item in self._items("conclusions.json"):
            with self._skipping(_("A conclusion")):
                answer = self._imported.messages[item["answer_id"]]
                conclusion = with_fields(Conclusion(user=self.user, answer_id=answer.pk), item, fields.CONCLUSION)
                add_conclusion(conclusion, item["facts"])
        for item in self._items("study.json"):
            with self._skipping(_("A flashcard")):
                add_studied(self.user, item)
        for item in self._items_if_any("cards.json"):
            with self._skipping(_("A flashcard")):
                add_own_card(self.user, item)
        for item in self._items_if_any("plans.json"):
            with self._skipping(_("An exam plan")):
                add_plan(with_fields(Plan(user=self.user), item, fields.PLAN), item["topics"])
        request_indexing(self.user.pk)

    def _items(self, name: str) -> Iterator[Any]:
        return json_items(self.open(name))

    def _items_if_any(self, name: str) -> Iterator[Any]:
        return self._items(name) if name in self._archive.namelist() else iter(())

    def _add_folder(self, item: library.ExportedFolder) -> None:
        files: list[library.ExportedFile] = []
        with self._skipping(_("A folder")):
            folder = library.folder_named(self.user, item["folder"])
            files = list(item["files"])
        for file in files:
            with self._skipping(_("A file of “%(folder)s”") % {"folder": folder}):
                library.add_file(folder, file, self._archive)

    def _add_persona(self, item: PersonaItem) -> None:
        if item["key"]:
            known = available_to(self.user).filter(key=item["key"])
        else:
            known = available_to(self.user).filter(name=item["name"], voice=item["voice"])
        persona = known.first()
        if not persona:
            persona = with_fields(Persona(owner=self.user), item, ("name", "voice", "teaches"))
            persona.picture = redrawn(b64decode(item["picture"])) if item["picture"] else b""
            persona.collection_ids = self._collection_ids(item.get("collections"))
            persona.save()
        if item["relationship"] and not self.user.relationships.filter(persona=persona).exists():
            with_fields(Relationship(user=self.user, persona=persona), item["relationship"], fields.RELATIONSHIP).save()
        if item["relationship"]:
            self._dropped_themes[persona.pk] = list(map(int, item["relationship"]["dropped_themes"]))
        self._imported.personas[item["id"]] = persona.pk  # last, since an error above undoes the persona

    def _drop_themes(self) -> None:
        for relationship in self.user.relationships.filter(persona__in=self._dropped_themes):
            exported = self._dropped_themes[relationship.persona_id]
            here = {self._imported.conversations[pk] for pk in exported if pk in self._imported.conversations}
            relationship.dropped_themes = sorted(here.union(relationship.dropped_themes))
            relationship.save(update_fields=["dropped_themes"])

    def _collection_ids(self, collections: list[NamedCollection] | None) -> list[int] | None:
        """One that is missing is reported once. It never widens the choice to all."""
        if collections is None:
            return None
        ids = []
        for named in collections:
            if named not in self._missing:
                with self._skipping(_("A collection")):
                    ids.append(find_collection(self.user, named))
                    continue
                self._missing.append(named)
        return ids


def _matching(chat: Conversation, exported: list[MessageItem]) -> dict[int, Message]:
    """The messages that are here already, by their ids in the export. Several may share a time."""
    here = defaultdict(list)
    for message in chat.messages.order_by("-pk"):
        here[message.created_at.isoformat(), message.role].append(message)
    matches = {}
    for item in exported:
        if same_time := here[item["created_at"], item["role"]]:
            matches[item["id"]] = same_time.pop()
    return matches


def _light(message: Message) -> Message:
    return Message(pk=message.pk, conversation_id=message.conversation_id)
