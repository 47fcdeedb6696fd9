from collections.abc import Awaitable

from django.contrib import messages
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render, resolve_url
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from common.errors import UNAVAILABLE, Refused
from inference.callers import on_behalf_of
from inference.errors import ModelError

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class Pages(MiddlewareMixin):
    """What every page shares: a strict policy, the user's time zone and turn at the models, and refusals in words."""

    async_capable = False  # so that Django runs every layer in one thread, rather than hopping for each

    def __call__(self, request: HttpRequest) -> HttpResponseBase | Awaitable[HttpResponseBase]:
        with on_behalf_of(request.user.pk):
            return super().__call__(request)

    def process_request(self, request: HttpRequest) -> None:
        timezone.activate(getattr(request.user, "zone", "UTC"))

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        if isinstance(error, OperationalError):
            return HttpResponse(UNAVAILABLE, status=503, content_type="text/plain; charset=utf-8")
        if not isinstance(error, Refused | ModelError):
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
        came_from = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(came_from, request.get_host()):
            messages.error(request, str(error))
            return redirect(came_from)
        return render(request, "400.html", {"reason": error}, status=400)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # htmx would follow the redirect, and put the sign-in page inside the element that asked.
        if "HX-Request" in request.headers and response.get("Location", "").startswith(resolve_url("sign_in")):
            response = HttpResponse(status=401, headers={"HX-Refresh": "true"})
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response
