"""Requests with a token skip the pages' middleware: they have no use for sessions, and each layer costs two thread hops."""

from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase
from django.middleware.security import SecurityMiddleware


class ApiHandler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        inner: Any = self._get_response_async  # type: ignore[attr-defined]
        security = SecurityMiddleware(inner)

        async def respond(request: HttpRequest) -> HttpResponseBase:
            request.get_host()  # raises for a name that is not ours
            return security.process_response(request, security.process_request(request) or await inner(request))

        self._middleware_chain = convert_exception_to_response(respond)


def with_api_handler(pages: Any) -> Any:
    api = ApiHandler()

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        takes_token = scope["path"].startswith(("/api/v1/", "/v1/")) and scope["path"] != "/api/v1/docs"
        await (api if takes_token else pages)(scope, receive, send)

    return application
