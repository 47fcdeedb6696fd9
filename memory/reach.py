"""Which memories a request's API token reaches."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied

from common.access import UserRequest
from memory.models import Memory, MemoryQuerySet


def memories_of(request: UserRequest, *, tags: Sequence[str] = (), agent: str = "") -> MemoryQuerySet:
    memories = Memory.objects.filter(user=request.user)
    if request.token.tags:
        memories = memories.filter(tags__overlap=request.token.tags)
    if tags:
        memories = memories.filter(tags__contains=list(tags))
    return memories.filter(agent=agent) if agent else memories


def required_tags(request: UserRequest, tags: Sequence[str]) -> list[str]:
    """The tags for a memory that this token writes: it must be able to reach it again."""
    allowed = request.token.tags
    if allowed and not set(tags) <= set(allowed):
        raise PermissionDenied(f"This token may use only these tags: {', '.join(allowed)}.")
    return list(tags or allowed[:1])


def agent_of(request: UserRequest) -> str:
    return str(request.token.name)
