"""Who may read what. Search, citations, the viewer and downloads all start here."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from common.users import User
from rag.models import Collection, Document, Passage


def shared_collections() -> QuerySet[Collection]:
    """All but users' own libraries."""
    return Collection.objects.filter(owner=None)


def collection_named(name: str) -> Collection | None:
    """Users' folders and classes may share a name, so none of those is meant."""
    return shared_collections().filter(is_for_class=False, name__iexact=name.strip()).first()


def readable_collections(user: User) -> QuerySet[Collection]:
    if not user.is_active:
        return Collection.objects.none()
    if user.is_staff:
        return managed_collections(user)
    granted = Collection.groups.through.objects.filter(group__user=user).values("collection_id")
    return Collection.objects.filter(
        Q(owner=user) | Q(restricted=False) | Q(owner=None, pk__in=granted) | _of_their_classes(user)
    )


def class_collections(user: User) -> QuerySet[Collection]:
    """Those of the classes that the user teaches or is in."""
    return Collection.objects.filter(_of_their_classes(user))


def _of_their_classes(user: User) -> Q:
    joined = Q(pk__in=Collection.members.through.objects.filter(user=user).values("collection_id"))
    return joined | Q(teacher=user) if user.may_teach else joined


def managed_collections(user: User) -> QuerySet[Collection]:
    """Those whose documents the user may add, replace and delete."""
    if user.is_staff:
        return Collection.objects.filter(Q(owner=user) | Q(owner=None))
    return Collection.objects.filter(Q(owner=user) | Q(teacher=user) if user.may_teach else Q(owner=user))


def managed_documents(user: User) -> QuerySet[Document]:
    return Document.objects.filter(Q(collection__in=managed_collections(user)) | Q(owner=user))


def readable_documents(user: User) -> QuerySet[Document]:
    """Those in readable collections, and the user's own attachments. Not even an admin reads another's."""
    if not user.is_active:
        return Document.objects.none()
    return Document.objects.filter(Q(collection__in=readable_collections(user)) | Q(owner=user))


def managed_collection(user: User, collection_id: int) -> Collection:
    """Raises Http404 if the user may not read it, and PermissionDenied if they may only read it."""
    collection = get_object_or_404(readable_collections(user), pk=collection_id)
    if not managed_collections(user).filter(pk=collection_id).exists():
        raise PermissionDenied("You may read this collection, but not change it.")
    return collection


def managed_document(user: User, document_id: int) -> Document:
    """Raises as managed_collection does."""
    document = get_object_or_404(readable_documents(user), pk=document_id)
    if not managed_documents(user).filter(pk=document_id).exists():
        raise PermissionDenied("You may read this document, but not change it.")
    return document


@dataclass(frozen=True)
class CheckedScope:
    """A scope, checked against what its user may read."""

    collection_ids: list[int]
    document_ids: list[int]  # single documents: a chat's attachments, or those that a message names

    def __bool__(self) -> bool:
        return bool(self.collection_ids or self.document_ids)

    def passages(self) -> QuerySet[Passage]:
        return Passage.objects.filter(Q(collection__in=self.collection_ids) | Q(document__in=self.document_ids))


@dataclass(frozen=True)
class Scope:
    """What a user asks to search. Whatever they may not read is left out without a word."""

    user: User
    collection_ids: Sequence[int] | None = None  # None for all that are readable
    attachment_ids: Sequence[int] = ()
    only_documents: Sequence[int] | None = None  # narrows all the above

    def collections(self) -> QuerySet[Collection]:
        readable = readable_collections(self.user)
        if self.collection_ids is None:
            return readable
        return readable.filter(Q(pk__in=self.collection_ids) | Q(parent__in=self.collection_ids))

    def attachments(self) -> QuerySet[Document]:
        return readable_documents(self.user).filter(pk__in=self.attachment_ids)

    def documents(self) -> QuerySet[Document]:
        documents = Document.objects.filter(Q(collection__in=self.collections()) | Q(pk__in=self.attachments()))
        return documents if self.only_documents is None else documents.filter(pk__in=self.only_documents)

    def passages(self) -> QuerySet[Passage]:
        return self.checked().passages()

    def checked(self) -> CheckedScope:
        if self.only_documents is not None:
            return CheckedScope([], list(self.documents().values_list("pk", flat=True)))
        has_collections = self.collection_ids is None or bool(self.collection_ids)
        return CheckedScope(
            list(self.collections().order_by().values_list("pk", flat=True)) if has_collections else [],
            list(self.attachments().values_list("pk", flat=True)) if self.attachment_ids else [],
        )
