"""A user's own account."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from common.access import UserRequest
from companion.accounts.forms import PreferencesForm, TokenForm
from companion.accounts.tokens import issue_token


@login_required
def account(request: UserRequest) -> HttpResponse:
    form = PreferencesForm(request.POST if request.method == "POST" else None, instance=request.user)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


@login_required
def change_password(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed, and other devices are signed out."))
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


@never_cache
@login_required
def tokens(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"form": form, "tokens": request.user.api_tokens.order_by("-pk")}
    if form.is_valid():
        context |= {"secret": issue_token(request.user, **form.cleaned_data), "form": TokenForm()}
    return render(request, "accounts/tokens.html", context)


@require_POST
@login_required
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.api_tokens, pk=token_id).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("tokens")
