"""Signing in with a code from an authenticator app as well as a password."""

from base64 import b32encode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django_otp.plugins.otp_totp.models import TOTPDevice

from common.access import UserRequest
from common.errors import Refused
from companion.accounts.limits import require_password


@sensitive_post_parameters()
@never_cache
@login_required
def two_factor(request: UserRequest) -> HttpResponse:
    import segno

    device = TOTPDevice.objects.filter(user=request.user).first() or TOTPDevice.objects.create(
        user=request.user, confirmed=False
    )
    if request.method == "POST":
        require_password(request, request.POST.get("password", ""))
        if device.confirmed:
            device.delete()
        elif device.verify_token(request.POST.get("code", "").replace(" ", "")):
            TOTPDevice.objects.filter(pk=device.pk).update(confirmed=True)
        else:
            raise Refused(_("That code is wrong. Check your phone’s clock, and try the next one."))
        messages.success(request, _("Saved."))
        return redirect("two_factor")
    setup = (
        {}
        if device.confirmed
        else {
            "qr": segno.make(device.config_url).svg_data_uri(scale=4, light="#fff"),
            "key": b32encode(device.bin_key).decode(),
        }
    )
    return render(request, "accounts/two_factor.html", setup)
