"""The Test button. Each function returns what worked, or raises ModelError with what to fix."""

import time

from django.utils.translation import gettext as _

from companion.providers.choosing import client_for, embedder_for
from companion.providers.models import OfferedModel, Provider
from inference.chat import ChatMessage, ChatRequest, Tool, ToolCall
from inference.errors import ModelError

_CLOCK = Tool("read_clock", "Tells the time.", {"type": "object", "properties": {}})


def listed_models(provider: Provider) -> list[str]:
    return sorted(client_for(OfferedModel(provider=provider)).models())


def try_model(offered: OfferedModel) -> str:
    if offered.roles.filter(name="embedding").exists() or "embed" in offered.name:
        return _("It makes vectors of %(size)d numbers.") % {
            "size": embedder_for(offered).embed(["Hello."], "query").shape[1]
        }
    began, tools = time.monotonic(), [_CLOCK] if offered.uses_tools else []
    question = "What time is it? Use your tool." if tools else "Say hello in three words."
    events = list(client_for(offered).stream(ChatRequest([ChatMessage("user", question)], 200, tools=tools)))
    if tools and not any(isinstance(event, ToolCall) for event in events):
        raise ModelError(_("It answers, but did not call a tool when asked to. Switch “Can call tools” off."))
    return _("It answered in %(seconds).1f seconds.") % {"seconds": max(time.monotonic() - began, 0.1)}
