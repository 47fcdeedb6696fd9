from django.db import transaction
from django.http import HttpRequest
from ninja import Router, Schema, Status
from ninja.security import HttpBearer

from common.access import UserRequest, require_admin
from common.api import Text
from common.audit import record
from common.consumers import in_thread
from companion.accounts.models import User
from companion.accounts.tokens import find_token, issue_token, require_scope
from companion.accounts.users import create_user
from inference.callers import set_caller

router = Router(tags=["Accounts"])


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = find_token(token)
        if found is None:
            return None
        writes = request.method not in ("GET", "HEAD") and not request.path.endswith(("/search", "/verify"))
        require_scope(found, writes=writes, of_memories=request.path.startswith("/api/v1/memories"))
        request.user = found.user
        request.token = found  # type: ignore[attr-defined]
        set_caller(found.user_id)
        return found.user


class AsyncTokenAuth(HttpBearer):
    """For routes that wait a long time, and so must hold neither a thread nor a connection."""

    async def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return await in_thread(TokenAuth().authenticate, request, token)


class NewUser(Schema):
    username: Text
    role: User.Role = User.Role.STUDENT


class CreatedUser(Schema):
    id: int
    username: str
    token: str


@router.post("/users", response={201: CreatedUser})
def add_user(request: UserRequest, body: NewUser) -> Status[dict[str, object]]:
    """Make an account and its first token, which is shown only here. For admins."""
    require_admin(request)
    with transaction.atomic():
        user = create_user(body.username, role=body.role)
        record(request.user, "Made an account", user.role, about=user)
        return Status(201, {"id": user.pk, "username": user.username, "token": issue_token(user, "First token")})
