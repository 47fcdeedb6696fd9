"""Has the model read what a learner's message does, after the tutor has asked a question."""

from typing import Literal, get_args

from common.database import release_connection
from inference.chat import ChatMessage, ChatModel, ChatRequest, complete_json, is_large

Move = Literal["guess", "give up", "other"]

INSTRUCTION = (
    'A tutor asked a learner to fill a gap. Say what the reply is: "guess" if it offers words for that gap, right or '
    'wrong; "give up" if it asks to be told the missing words; "other" if it asks or says something else.'
)
SCHEMA = {
    "type": "object",
    "properties": {"reply": {"enum": list(get_args(Move))}},
    "required": ["reply"],
    "additionalProperties": False,
}
EXAMPLES: tuple[tuple[str, str, Move], ...] = (
    ("The capital of Peru is _____.", "quito?", "guess"),
    ("A _____ turns about a pivot.", "wait so tides come twice a day right", "other"),
    ("Sound cannot cross a _____.", "no clue, tell me", "give up"),
    ("_____ carve U-shaped valleys.", "is it rivers", "guess"),
    ("The senate has _____ members.", "it gets hotter doesnt it?", "other"),
    ("Rust is iron _____.", "skip", "give up"),
    ("A _____ is a tax on imports.", "what does imports mean", "other"),
)


def move_of(clue: str, text: str, model: ChatModel) -> Move:
    """In doubt it is "other", which gets an answer and costs no mark. Raises ModelError."""
    messages = [ChatMessage("system", INSTRUCTION)]
    for example_clue, reply, move in EXAMPLES:
        messages += [_task(example_clue, reply), ChatMessage("assistant", f'{{"reply": "{move}"}}')]
    most_tokens = 1000 if is_large(model) else 20  # a large model may reason first
    release_connection()
    found = complete_json(model, ChatRequest([*messages, _task(clue, text)], most_tokens, schema=SCHEMA))
    return next((move for move in get_args(Move) if move == found.get("reply")), "other")


def _task(clue: str, text: str) -> ChatMessage:
    return ChatMessage("user", f"Gap: {clue}\nReply: {text}")
