"""The JSON API under /api/v1: its routers, and errors that always carry a readable detail."""

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from common.errors import Refused
from companion.accounts.api import TokenAuth
from companion.accounts.api import router as accounts_router
from companion.chat.api import router as chat_router
from companion.conclusions.api import router as conclusions_router
from inference.errors import ModelError
from memory.api import router as memory_router
from rag.api import router as library_router

api = NinjaAPI(
    title="Companion API",
    version="1",
    description="Make a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    auth=TokenAuth(),
    urls_namespace="api",
)
for router in (accounts_router, library_router, chat_router, memory_router, conclusions_router):
    api.add_router("", router)


def _answer(kind: type[Exception], status: int, detail: str = "") -> None:
    def handler(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
        return api.create_response(request, {"detail": detail or str(error)}, status=status)

    api.add_exception_handler(kind, handler)


_answer(Refused, 400)
_answer(AuthenticationError, 401, "Send a valid API token as `Authorization: Bearer TOKEN`.")
_answer(PermissionDenied, 403)
_answer(Http404, 404, "Not found.")
_answer(RequestDataTooBig, 413, "The request is larger than 20 MB.")
_answer(ModelError, 503)


@api.exception_handler(ValidationError)
def invalid_input(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = [
        f"{'.'.join(str(part) for part in problem['loc'][1:] if part != 'body') or 'body'}: {problem['msg']}"
        for problem in error.errors
    ]
    return api.create_response(request, {"detail": "; ".join(problems)}, status=422)
