"""What the library's pages show. A page and its socket read through the same function."""

import re
from dataclasses import dataclass
from typing import TypedDict

from django.core.paginator import Page as ListPage
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.shortcuts import get_object_or_404

from common.jobs import UNFINISHED
from common.users import User
from rag.access import Scope, managed_collections, managed_documents, readable_collections, readable_documents
from rag.documents import outdated
from rag.marking import Mark, Piece, lay_out
from rag.models import Collection, Document, Page, Passage
from rag.quota import own_documents
from rag.retrieval.hybrid import search
from search.terms import terms

PER_PAGE = 50
HITS = 20
SUGGESTIONS = 8
_FILTERS = {"waiting": Q(status__in=UNFINISHED), "failed": Q(status="failed")}


@dataclass(frozen=True)
class Found:
    passage: Passage
    words: list[tuple[str, bool]]  # stretches of its text, and whether each is a word of the query


def collections_of(user: User) -> QuerySet[Collection]:
    return (
        readable_collections(user)
        .annotate(
            total=Count("documents"),
            waiting=Count("documents", filter=Q(documents__status__in=UNFINISHED)),
            failed=Count("documents", filter=Q(documents__status="failed")),
        )
        .order_by("name")
    )


def index_context(user: User) -> dict[str, object]:
    collections = list(collections_of(user))
    return {
        "collections": [one for one in collections if not one.is_own],
        "folders": [one for one in collections if one.parent_id],
        "own_count": own_documents(user.pk).exclude(collection=None).count(),
        "outdated": outdated(managed_documents(user)).count(),
    }


def documents_like(user: User, typed: str) -> QuerySet[Document]:
    """Those whose name or title holds every word. The user's own come first, and then the newest."""
    documents = Scope(user).documents().exclude(status=Document.Status.FAILED, indexed_at=None)
    for word in typed.split():
        documents = documents.filter(Q(name__unaccent__icontains=word) | Q(title__unaccent__icontains=word))
    return documents.select_related("collection").order_by("collection__owner", "-pk")[:SUGGESTIONS]


class CollectionContext(TypedDict):
    collection: Collection
    manages: bool
    show: str
    documents: "ListPage[Document]"


def collection_context(user: User, collection_id: int, query: QueryDict) -> CollectionContext:
    collection = get_object_or_404(collections_of(user), pk=collection_id)
    show = query.get("show", "")
    documents: QuerySet[Document] = (
        collection.documents.filter(_FILTERS.get(show, Q()))
        .annotate(has_warnings=Exists(Page.objects.filter(document=OuterRef("pk")).exclude(warning="")))
        .order_by("-pk")
    )
    return {
        "collection": collection,
        "manages": managed_collections(user).filter(pk=collection_id).exists(),
        "show": show if show in _FILTERS else "",
        "documents": Paginator(documents, PER_PAGE).get_page(query.get("page")),
    }


def document_context(user: User, document_id: int, query: QueryDict) -> dict[str, object]:
    document = get_object_or_404(readable_documents(user).select_related("collection"), pk=document_id)
    passages = Paginator(document.passages.order_by("position"), PER_PAGE).get_page(query.get("page"))
    warnings: dict[str, list[int | None]] = {}
    for warning, number in document.pages.exclude(warning="").values_list("warning", "number"):
        warnings.setdefault(warning, []).append(number)
    return {
        "document": document,
        "manages": managed_documents(user).filter(pk=document_id).exists(),
        "passages": passages,
        "laid_out": [(passage, _laid_out(passage)) for passage in passages],
        "warnings": [(warning, _ranges(numbers)) for warning, numbers in warnings.items()],
    }


def search_context(user: User, query: str, collection: Collection | None) -> dict[str, object]:
    scope = Scope(user, [collection.pk] if collection else None)
    named = scope.documents().filter(Q(name__icontains=query) | Q(title__icontains=query))
    wanted = set(terms(query))
    return {
        "named": list(named.order_by("name")[:HITS]),
        "hits": [Found(hit.passage, _words(hit.passage.text, wanted)) for hit in search(query, scope, HITS)],
    }


def mark_of(passage: Passage) -> Mark | None:
    pages = Page.objects.filter(document=passage.document_id, number=passage.page, text__contains=passage.text)
    for position, text in pages.values_list("position", "text"):
        if text.startswith(passage.text, passage.start):
            return Mark(position, passage.start, passage.start + len(passage.text))
    return None


def _laid_out(passage: Passage) -> list[Piece]:
    text = "\n".join(filter(None, [passage.table_header, passage.text]))
    return lay_out(text, (0, len(text)))


def _words(text: str, wanted: set[str]) -> list[tuple[str, bool]]:
    """The text from shortly before its first matching word."""
    stretches = re.split(r"(\w+)", text)
    matches = {word for word in set(stretches[1::2]) if _is_wanted(word, wanted)}
    first = next((index for index, stretch in enumerate(stretches) if stretch in matches), 0)
    if first > 50:
        stretches = ["… ", *stretches[first - 24 :]]
    return [(stretch, stretch in matches) for stretch in stretches]


def _is_wanted(word: str, wanted: set[str]) -> bool:
    its_terms = set(terms(word))
    return len(word) > 2 and bool(its_terms) and its_terms <= wanted


def _ranges(numbers: list[int | None]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for number in filter(None, numbers):
        first = number
        if ranges and ranges[-1][1] == number - 1:
            first, _last = ranges.pop()
        ranges.append((first, number))
    return ranges
