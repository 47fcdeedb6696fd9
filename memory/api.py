from datetime import datetime
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from common.access import UserRequest
from common.api import After, Moment, Results, Text, page_of
from memory import editing
from memory.forgetting.erasing import forget
from memory.models import Memory, Summary
from memory.recall.history import search_history
from memory.recall.querying import Query
from memory.recall.ranking import rank
from memory.tokens import memories_of, required_tags

router = Router(tags=["Memory"])


class MemoryOut(Schema):
    id: int
    text: str
    kind: Memory.Kind
    # Written out, since the API's schema has room for only one type called Status, and that is a job's.
    status: Annotated[str, Field(json_schema_extra={"enum": Memory.Status.values})]
    quote: str
    message_id: int | None
    tags: list[str]
    agent: str = Field(description="The token or program that wrote it; empty if it was learned or typed in.")
    pinned: bool
    local_only: bool
    importance: float
    emotional_weight: float
    expires_at: datetime | None
    said_at: datetime
    superseded_by_id: int | None


class NewMemory(Schema):
    text: Text
    tags: list[Text] = []
    kind: Memory.Kind = Memory.Kind.FACT
    agent: Annotated[Text, Field(max_length=100, description="By default the token's name.")] = ""
    pinned: bool = False
    local_only: bool = False
    expires_at: Moment | None = None


class MemoryChanges(Schema):
    text: Text | None = None
    tags: list[Text] | None = None
    kind: Memory.Kind | None = None
    pinned: bool | None = None
    local_only: bool | None = None
    expires_at: Moment | None = None


class Search(Schema):
    query: Text
    limit: Annotated[int, Field(ge=1, le=50)] = 10


class MemorySearch(Search):
    tags: list[Text] = Field([], description="Only memories with all of these.")
    agent: Text = ""


class PastMessage(Schema):
    message_id: int
    conversation_id: int
    external_id: str
    role: str
    text: str = Field(validation_alias="open_text")
    said_at: datetime


class SummaryOut(Schema):
    conversation_id: int
    text: str
    theme: str
    tenor: str
    updated_at: datetime


@router.get("/memories", response=Results[MemoryOut])
def list_memories(
    request: UserRequest,
    status: Literal["active", "pending", "superseded", "expired", "all"] = "active",
    tag: Text = "",
    agent: Text = "",
    after: After = None,
) -> dict[str, object]:
    editing.expire_due(request.user)
    memories = memories_of(request.token, tags=[tag] if tag else [], agent=agent).light()
    return page_of(request, memories if status == "all" else memories.filter(status=status), after)


@router.post("/memories", response={201: MemoryOut})
def add_memory(request: UserRequest, body: NewMemory) -> Status[Memory]:
    memory = editing.add_memory(
        request.user,
        body.text,
        kind=body.kind,
        tags=required_tags(request.token, body.tags),
        pinned=body.pinned,
        local_only=body.local_only,
        expires_at=body.expires_at,
        agent=body.agent or request.token.name,
    )
    return Status(201, memory)


@router.post("/memories/search", response=Results[MemoryOut])
def search_memories(request: UserRequest, body: MemorySearch) -> dict[str, object]:
    """Active memories, ranked as chat ranks them."""
    memories = memories_of(request.token, tags=body.tags, agent=body.agent).active()
    return {"results": [one.memory for one in rank(Query(request.user.pk, body.query), memories, body.limit)]}


@router.get("/memories/{int:memory_id}", response=MemoryOut)
def get_memory(request: UserRequest, memory_id: int) -> Memory:
    return get_object_or_404(memories_of(request.token).light(), pk=memory_id)


@router.patch("/memories/{int:memory_id}", response=MemoryOut)
def change_memory(request: UserRequest, memory_id: int, body: MemoryChanges) -> Memory:
    """The old wording is forgotten, as if it had been deleted."""
    changes = body.dict(exclude_unset=True, exclude={"text"})
    if body.tags is not None:
        changes["tags"] = required_tags(request.token, body.tags)
    memory = editing.update_memory(request.user, get_memory(request, memory_id).pk, **changes)
    return memory if body.text is None else editing.edit_memory(request.user, memory_id, body.text)


@router.post("/memories/{int:memory_id}/approve", response=MemoryOut)
def approve_memory(request: UserRequest, memory_id: int) -> Memory:
    editing.approve(request.user, [get_memory(request, memory_id).pk])
    return get_memory(request, memory_id)


@router.delete("/memories/{int:memory_id}", response={204: None})
def delete_memory(request: UserRequest, memory_id: int, erase: bool = False) -> Status[None]:
    """With `erase=true`, its words also go from your own transcript."""
    forget(request.user, [get_memory(request, memory_id).pk], erase=erase)
    return Status(204, None)


@router.post("/history/search", response=Results[PastMessage])
def search_messages(request: UserRequest, body: Search) -> dict[str, object]:
    """Past messages of either role, without forgotten or protected words."""
    hits = search_history(request.user, Query(request.user.pk, body.query), body.limit)
    return {"results": [hit.said for hit in hits]}


@router.get("/summaries", response=Results[SummaryOut])
def list_summaries(request: UserRequest, after: After = None) -> dict[str, object]:
    return page_of(request, Summary.objects.filter(user=request.user), after)
