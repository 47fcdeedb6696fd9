"""The admin's page for who may come in."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from common.access import UserRequest, admin_required
from companion.accounts.forms import InvitationForm
from companion.accounts.invitations import invite
from companion.accounts.models import Invitation, SiteSettings, User


@never_cache
@admin_required
def people(request: UserRequest) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    users = User.objects.order_by("username").prefetch_related("groups")
    context: dict[str, Any] = {
        "form": form,
        "people": Paginator(users, 50).get_page(request.GET.get("page")),
        "invitations": Invitation.objects.exclude(invited_by=None).filter(expires_at__gt=timezone.now()),
        "site": SiteSettings.load(),
    }
    if form.is_valid():
        context |= {"secret": invite(request.user, **form.cleaned_data), "form": InvitationForm()}
    return render(request, "accounts/people.html", context)


@require_POST
@admin_required
def withdraw_invitation(request: UserRequest, invitation_id: int) -> HttpResponse:
    get_object_or_404(Invitation, pk=invitation_id).delete()
    messages.success(request, _("The link no longer works."))
    return redirect("people")


@require_POST
@admin_required
def set_open_sign_up(request: UserRequest) -> HttpResponse:
    SiteSettings.objects.update_or_create(pk=1, defaults={"open_sign_up": request.POST.get("open") == "1"})
    return redirect("people")
