"""The page "Check my work". The browser asks for a few sentences at a time, so the server keeps nothing between requests."""

import time
from collections import Counter

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from common.access import UserRequest
from common.errors import Refused
from common.forms import numbers_in
from common.text import clean_text
from rag import viewer
from rag.access import Scope, readable_collections, readable_documents
from rag.checking.work import Work
from rag.models import Passage

SECONDS_AT_A_TIME = 1.0


@require_safe
@login_required
def page(request: UserRequest) -> HttpResponse:
    context = {
        "collections": readable_collections(request.user).order_by("name"),
        "has_documents": Scope(request.user).passages().exists(),
    }
    return render(request, "checking/page.html", context)


@require_POST
@login_required
def sentences(request: UserRequest) -> HttpResponse:
    """The next few. `verdicts` holds those of the sentences that the page already shows."""
    text = clean_text(request.POST.get("text", "")).replace("\r\n", "\n")
    collections = numbers_in(request.POST, "collection")
    verdicts = request.POST.get("verdicts", "").split()
    template = "checking/sentences.html" if verdicts else "checking/results.html"
    try:
        work = Work(text, Scope(request.user, collections or None))
    except Refused as refusal:
        return render(request, "checking/refusal.html", {"refusal": refusal}, status=422)
    until, checked = time.monotonic() + SECONDS_AT_A_TIME, []
    for sentence in work.sentences(first=len(verdicts)):
        checked.append(sentence)
        verdicts.append(sentence.check.verdict)
        if time.monotonic() >= until:
            break
    context = {"text": text, "collections": collections, "sentences": checked, "total": len(work)}
    return render(request, template, context | {"verdicts": verdicts, "counts": dict(Counter(verdicts))})


@require_safe
@login_required
def source(request: UserRequest, passage_id: int, start: int, length: int) -> HttpResponse:
    passage = Passage.objects.filter(pk=passage_id, document__in=readable_documents(request.user)).first()
    if not passage:
        return viewer.gone()
    return viewer.viewer_panel(request, passage.document_id, passage.page, passage.text[start : start + length])
