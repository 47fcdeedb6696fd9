from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from common.access import UserRequest
from common.forms import numbers_in
from companion.conclusions import keeping
from companion.conclusions.using import visible_to
from memory.views import page_context


@require_safe
@login_required
def conclusions(request: UserRequest) -> HttpResponse:
    found = visible_to(request.user).select_related("user").prefetch_related("facts__document", "shared_with")
    page = Paginator(found.order_by("-pk"), 30).get_page(request.GET.get("page"))
    context = {"page": page, "groups": list(request.user.groups.order_by("name"))}
    return render(request, "conclusions/list.html", page_context(request, "conclusions") | context)


@require_POST
@login_required
def share(request: UserRequest, conclusion_id: int) -> HttpResponse:
    keeping.share(get_object_or_404(request.user.conclusions, pk=conclusion_id), numbers_in(request.POST, "groups"))
    return HttpResponseClientRefresh()


@require_POST
@login_required
def delete(request: UserRequest, conclusion_id: int) -> HttpResponse:
    get_object_or_404(request.user.conclusions, pk=conclusion_id).delete()
    return HttpResponseClientRefresh()
