"""One narrow question to the chat model, with worked examples. Every model is asked in the same way."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic_core import from_json

from common.database import release_connection
from common.text import clean_text
from inference.chat import Cancellation, ChatMessage, ChatModel, ChatRequest, complete_json, is_large

Answer = Mapping[str, object]

TOKENS_FOR_REASONING = 1500  # a large model may think before it answers
TEXT = {"type": "string"}
YES_OR_NO = {"type": "boolean"}


@dataclass(frozen=True)
class Question:
    instruction: str
    fields: Mapping[str, object]  # the JSON schema of each part of the answer
    examples: Sequence[tuple[str, Answer]]
    most_tokens: int
    usable_if_cut_off: bool = False  # its first fields are worth having without the rest

    def messages(self, about: str) -> list[ChatMessage]:
        """All but the last never change, so the engine reads them once."""
        messages = [ChatMessage("system", self.instruction)]
        for given, answer in self.examples:
            messages += [ChatMessage("user", given), ChatMessage("assistant", json.dumps(answer, ensure_ascii=False))]
        return [*messages, ChatMessage("user", about)]


@dataclass(frozen=True)
class Asker:
    model: ChatModel
    background: bool = True
    cancellation: Cancellation = field(default_factory=Cancellation)

    def ask(self, question: Question, about: str) -> Answer:
        """Not every model obeys a schema, so check each field. Raises ModelError."""
        schema = {
            "type": "object",
            "properties": question.fields,
            "required": list(question.fields),
            "additionalProperties": False,
        }
        most_tokens = question.most_tokens
        if is_large(self.model):
            most_tokens += TOKENS_FOR_REASONING
        request = ChatRequest(
            question.messages(about),
            most_tokens,
            schema=schema,
            background=self.background,
            cancellation=self.cancellation,
        )
        release_connection()
        if question.usable_if_cut_off:
            return _finished_fields(clean_text(self.model.complete(request)))
        return complete_json(self.model, request)


def _finished_fields(reply: str) -> Answer:
    try:
        return dict(from_json(reply[reply.index("{") :], allow_partial=True))
    except ValueError:
        return {}


def one_line(text: str) -> str:
    return " ".join(text.split())


def text_in(value: object) -> str:
    return one_line(clean_text(value)) if isinstance(value, str) else ""


def texts_in(value: object) -> list[str]:
    return [text_in(item) for item in value if isinstance(item, str)] if isinstance(value, list) else []
