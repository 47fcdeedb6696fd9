"""Who may read what. Search, citations, the viewer and downloads all start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from rag.models import Collection, Document, Passage


def readable_collections(user: Any) -> QuerySet[Collection]:
    if not user.is_active:
        return Collection.objects.none()
    if user.is_staff:
        return Collection.objects.all()
    granted = Collection.groups.through.objects.filter(group__user=user).values("collection_id")
    return Collection.objects.filter(Q(restricted=False) | Q(pk__in=granted))


def readable_documents(user: Any) -> QuerySet[Document]:
    """Those in readable collections, and the user's own attachments. Not even an admin reads another's."""
    if not user.is_active:
        return Document.objects.none()
    return Document.objects.filter(Q(collection__in=readable_collections(user)) | Q(owner=user))


@dataclass(frozen=True)
class Shelves:
    """A scope, checked against what its user may read."""

    collection_ids: list[int]
    attachment_ids: list[int]  # single documents: a chat's attachments, or those that a message names

    def __bool__(self) -> bool:
        return bool(self.collection_ids or self.attachment_ids)

    def passages(self) -> QuerySet[Passage]:
        return Passage.objects.filter(Q(collection__in=self.collection_ids) | Q(document__in=self.attachment_ids))


@dataclass(frozen=True)
class Scope:
    """What a user asks to search. Whatever they may not read is left out without a word."""

    user: Any
    collection_ids: Sequence[int] | None = None  # None for all that are readable
    attachment_ids: Sequence[int] = ()
    only_documents: Sequence[int] | None = None  # narrows all the above

    def collections(self) -> QuerySet[Collection]:
        readable = readable_collections(self.user)
        return readable if self.collection_ids is None else readable.filter(pk__in=self.collection_ids)

    def attachments(self) -> QuerySet[Document]:
        return Document.objects.filter(owner=self.user, pk__in=self.attachment_ids)

    def documents(self) -> QuerySet[Document]:
        documents = Document.objects.filter(Q(collection__in=self.collections()) | Q(pk__in=self.attachments()))
        return documents if self.only_documents is None else documents.filter(pk__in=self.only_documents)

    def passages(self) -> QuerySet[Passage]:
        return self.shelves().passages()

    def shelves(self) -> Shelves:
        if self.only_documents is not None:
            return Shelves([], list(self.documents().values_list("pk", flat=True)))
        return Shelves(
            list(self.collections().order_by().values_list("pk", flat=True)),
            list(self.attachments().values_list("pk", flat=True)) if self.attachment_ids else [],
        )
