"""OpenAI's chat protocol, under /v1. Personas are the models, and the caller's memory and library apply."""

import hashlib
import json
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any, Literal

from django.db import IntegrityError, transaction
from django.http import Http404
from ninja import NinjaAPI, Schema

from common.access import UserRequest
from common.api import Text
from common.consumers import in_thread
from common.errors import Refused
from companion.accounts.api import AsyncTokenAuth, TokenAuth
from companion.accounts.models import User
from companion.api_errors import explain_errors
from companion.chat import sending
from companion.chat.api import event_stream
from companion.chat.conversations import import_transcript, start_conversation
from companion.chat.following import Restarted, follow
from companion.chat.models import Conversation, Message, Reply
from companion.chat.thread import finished_reply
from companion.ledger.models import Record
from companion.personas.cast import available_to
from companion.personas.models import Persona
from inference.errors import ModelError

LONGEST_INSTRUCTIONS = 2000
api = NinjaAPI(auth=TokenAuth(), urls_namespace="openai", openapi_url=None, docs_url=None)
explain_errors(
    api,
    lambda detail, status: {
        "error": {"message": detail, "type": "api_error" if status >= 500 else "invalid_request_error"}
    },
)


class Part(Schema):
    type: Literal["text"]
    text: Text


class Said(Schema):
    role: Literal["system", "developer", "user", "assistant"]
    content: Text | list[Part]

    @property
    def text(self) -> str:
        return (
            self.content if isinstance(self.content, str) else "\n".join(part.text for part in self.content)
        ).strip()


class Completion(Schema):
    model: Text
    messages: list[Said]
    stream: bool | None = False
    temporary: bool = False


@api.get("/models")
def models(request: UserRequest) -> dict[str, Any]:
    listed = [
        {"id": _id_of(one), "name": one.name, "object": "model", "created": 0, "owned_by": "companion"}
        for one in available_to(request.user)
    ]
    return {"object": "list", "data": listed}


@api.post("/chat/completions", auth=AsyncTokenAuth())
async def complete(request: UserRequest, body: Completion) -> Any:
    reply = await in_thread(_send, request.user, body)
    head = {"id": f"chatcmpl-{reply.pk}", "created": int(time.time()), "model": body.model}
    if body.stream:
        return event_stream(_chunks(request.user, body, reply, head | {"object": "chat.completion.chunk"}))
    async for _piece in follow(reply):
        pass
    content, reason, more = await in_thread(_finish, request.user, body, reply)
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": reason}
    return head | {"object": "chat.completion", "choices": [choice]} | more


async def _chunks(user: User, body: Completion, reply: Reply, head: dict[str, Any]) -> AsyncIterator[str]:
    def chunk(delta: dict[str, str], reason: str | None = None, **more: Any) -> str:
        return f"data: {json.dumps(head | {'choices': [{'index': 0, 'delta': delta, 'finish_reason': reason}]} | more)}\n\n"

    yield chunk({"role": "assistant", "content": ""})
    try:
        async for piece in follow(reply):
            if isinstance(piece, Restarted):
                raise ModelError("The reply was interrupted. Try again.")
            yield chunk({"content": piece})
        _content, reason, more = await in_thread(_finish, user, body, reply)
        yield chunk({}, reason, **more) + "data: [DONE]\n\n"
    except ModelError as error:
        yield f"data: {json.dumps({'error': {'message': str(error), 'type': 'api_error'}})}\n\n"


def _id_of(persona: Persona) -> str:
    return persona.key or f"persona-{persona.pk}"


def _send(user: User, body: Completion) -> Reply:
    """A caller repeats the whole conversation each time. One that we have seen goes on in the same chat."""
    persona = next((one for one in available_to(user) if body.model in (_id_of(one), one.name)), None)
    if not persona:
        raise Http404
    turns = [said for said in body.messages if said.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise Refused("The last message must be the user's.")
    instructions = "\n".join(said.text for said in body.messages if said not in turns)
    if len(instructions) > LONGEST_INSTRUCTIONS:
        raise Refused(f"System messages may have {LONGEST_INSTRUCTIONS:,} characters in all.")
    options: dict[str, Any] = {"persona": persona, "temporary": body.temporary, "instructions": instructions}
    earlier = [Message(role=said.role, content=said.text) for said in turns[:-1]]
    with transaction.atomic():
        chat = user.conversations.filter(origin=_origin(body, [one.content for one in earlier]), **options).first()
        chat = chat or (
            import_transcript(user, earlier, index_now=False, **options)
            if earlier
            else start_conversation(user, **options)
        )
        Conversation.objects.filter(pk=chat.pk).update(origin="")
        return sending.send(chat, turns[-1].text)


def _finish(user: User, body: Completion, reply: Reply) -> tuple[str, str, dict[str, Any]]:
    finished = finished_reply(user, reply.pk)
    said = [one.text for one in body.messages if one.role in ("user", "assistant")]
    try:
        with transaction.atomic():
            Conversation.objects.filter(pk=reply.conversation_id).update(
                origin=_origin(body, [*said, finished["content"].strip()])
            )
    except IntegrityError:
        pass  # the same exchange happened twice, and either chat can carry it on
    record = json.loads(Record.objects.filter(message_id=reply.pk).values_list("content", flat=True).first() or "{}")
    usage = {name: record.get(name, 0) for name in ("prompt_tokens", "completion_tokens")}
    marks = ("unsupported", "contradicted", "unchecked", "from_documents")
    more = {name: finished[name] for name in ("citations", "memories", "abstained", "notice", *marks)}
    more["usage"] = usage | {"total_tokens": sum(usage.values())}
    return finished["content"], "length" if finished["finish_reason"] == "length" else "stop", more


def _origin(body: Completion, texts: Sequence[str]) -> str:
    return "openai:" + hashlib.sha256(json.dumps([body.model, *texts]).encode()).hexdigest()
