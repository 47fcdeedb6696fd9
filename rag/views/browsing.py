"""The pages that every user sees."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from common.access import UserRequest
from common.text import clean_text
from rag import files, listing
from rag.access import readable_collections
from rag.quota import quota_of


@login_required
def index(request: UserRequest) -> HttpResponse:
    return render(request, "library/index.html", listing.index_context(request.user))


@login_required
def collection(request: UserRequest, collection_id: int) -> HttpResponse:
    context = listing.collection_context(request.user, collection_id, request.GET)
    more: dict[str, object] = {"limits": files.limits()}
    if context["collection"].is_own:
        more["folders"] = listing.collections_of(request.user).filter(parent=collection_id)
        more["quota"] = quota_of(request.user.pk)
    return render(request, "library/collection.html", {**context, **more})


@login_required
def document(request: UserRequest, document_id: int) -> HttpResponse:
    return render(request, "library/document.html", listing.document_context(request.user, document_id, request.GET))


@login_required
def search(request: UserRequest, collection_id: int | None = None) -> HttpResponse:
    within = None if collection_id is None else get_object_or_404(readable_collections(request.user), pk=collection_id)
    query = clean_text(request.GET.get("q", "")).strip()
    found = listing.search_context(request.user, query, within) if query else {}
    return render(request, "library/search.html", {"query": query, "collection": within, **found})


@login_required
def suggestions(request: UserRequest) -> HttpResponse:
    """For @ in the message box."""
    typed = clean_text(request.GET.get("q", ""))[:100]
    return render(request, "library/suggestions.html", {"documents": listing.documents_like(request.user, typed)})
