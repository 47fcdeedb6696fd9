"""The items of our own export, as far as importing reads them by name. `own_format` lists their other fields.

A file may have any shape. Reading one that differs raises an error in `importing.MALFORMED`, and the item is skipped.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NotRequired, TypedDict, TypeVar, cast

from django.db.models import DateTimeField, Field, Model
from fsrs.card import CardDict

from common.dates import checked_moment
from companion.moving.choices import NamedCollection, NamedModel

Row = TypeVar("Row", bound=Model)


class SourceItem(TypedDict):
    document: str
    sha256: str


class QuoteItem(SourceItem):
    quote: str


class RelationshipItem(TypedDict):
    dropped_themes: list[int]


class PersonaItem(TypedDict):
    id: int
    key: str
    name: str
    voice: str
    picture: str  # in Base64
    collections: NotRequired[list[NamedCollection] | None]
    relationship: RelationshipItem | None


class ReplyItem(TypedDict):
    memories: list[int]
    unsupported: list[list[int]]
    contradicted: NotRequired[list[list[int]]]
    unchecked: NotRequired[list[list[int]]]


class MemoryCopyItem(TypedDict, total=False):
    given_messages: list[int]
    given_memories: list[int]


class MessageItem(TypedDict):
    id: int
    follows: int
    role: str
    created_at: str
    reply: ReplyItem | None
    citations: list[QuoteItem]
    attachments: list[SourceItem]
    memory_copy: MemoryCopyItem | None


class ConversationItem(TypedDict):
    id: int
    origin: str
    persona_id: int
    created_at: str
    collections: NotRequired[list[NamedCollection] | None]
    model: NotRequired[NamedModel | None]
    messages: list[MessageItem]


class MemoryItem(TypedDict):
    id: int
    text: str
    created_at: str
    message_id: int
    persona_id: int | None
    superseded_by: int | None


class MentionItem(TypedDict):
    memory_id: int
    message_id: int
    quote: str


class SummaryItem(TypedDict):
    conversation_id: int
    text: str
    tenor: str
    updated_at: str
    through_message_id: NotRequired[int]
    theme: NotRequired[str]
    corrected: NotRequired[bool]


class MemoriesFile(TypedDict):
    memories: list[MemoryItem]
    mentions: list[MentionItem]
    closed_threads: list[int]
    summaries: list[SummaryItem]


class ReviewItem(TypedDict):
    card: CardDict
    due: str | None


class ResultsItem(TypedDict):
    review: ReviewItem | None
    attempts: list[dict[str, object]]


class StudiedItem(QuoteItem, ResultsItem):
    clue: str
    key: str
    options: NotRequired[list[str]]


class CardItem(ResultsItem):
    question: str
    answer: str
    deck: str


class TopicItem(SourceItem):
    title: str


def with_fields(row: Row, item: Mapping[str, object], names: Sequence[str]) -> Row:
    """The row with these fields set from the item, each converted and validated as a form would."""
    for name in names:
        value = item[name]
        if value not in ("", None, []):
            field = cast(Field, row._meta.get_field(name))
            value = field.clean(value, row)
        if isinstance(value, datetime):
            checked_moment(value)
        setattr(row, name, value)
    return row


def moment_in(value: object) -> datetime:
    """A date and time that an item gives as text."""
    return checked_moment(DateTimeField().clean(value, None))


def present(item: Mapping[str, object], names: Sequence[str]) -> list[str]:
    return [name for name in names if name in item]
