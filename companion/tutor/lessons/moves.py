"""Has the model read what a learner's message does: before a lesson, and after a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.utils.translation import gettext_lazy as _

from common import asking
from common.asking import TEXT, Asker, one_line, text_in
from companion.tutor.lessons import gate
from companion.tutor.lessons.wording import by_letter
from companion.tutor.marking import is_same_text
from rag.access import Scope
from rag.classifiers.labels import label_of
from search.terms import content_terms

Move = Literal["answer", "hint", "simpler", "skip", "stop", "other"]

LONGEST = 400  # characters of a message that are read

# A button sends its words as a message.
BUTTONS: dict[Move, object] = {
    "hint": _("Give me a hint"),
    "simpler": _("Explain it simply"),
    "skip": _("Move on"),
    "stop": _("Sum up"),
}
_NAMES: dict[str, Move] = {
    "an answer": "answer",
    "wants a hint": "hint",
    "is confused": "simpler",
    "gives up": "skip",
    "ends the lesson": "stop",
    "a new question": "other",
    "small talk": "other",
}


def _exchange(question: str, reply: str, options: Sequence[str] = ()) -> str:
    lettered = [f"{letter}. {one_line(option)}" for letter, option in by_letter(options).items()]
    return "\n".join([f"Tutor: {one_line(question)[-LONGEST:]}", *lettered, f"Student: {one_line(reply)[:LONGEST]}"])


_TIDES = "Why are there two tides a day?"
_RUST = "How does paint stop rust?"
_ALLOY = "What is an alloy?"
_ALLOY_OPTIONS = ["A pure metal", "A mixture of metals", "A kind of ore"]
MOVE = asking.Question(
    'A tutor has asked a question. Say what the student\'s reply is. Any try at the question is "an answer", even if '
    "it is wrong, unsure or put as a question.",
    {"reply": {"enum": list(_NAMES)}},
    [
        (_exchange(_TIDES, "is it cos the sun pushes the sea?"), {"reply": "an answer"}),
        (_exchange(_RUST, "can i get a clue"), {"reply": "wants a hint"}),
        (_exchange(_TIDES, "wait what is a neap tide"), {"reply": "a new question"}),
        (_exchange(_RUST, "this makes no sense to me"), {"reply": "is confused"}),
        (_exchange(_RUST, "When its painted the water cant reach it"), {"reply": "an answer"}),
        (_exchange(_TIDES, "no idea, just tell me"), {"reply": "gives up"}),
        (_exchange(_TIDES, "ok thats enough for today"), {"reply": "ends the lesson"}),
        (_exchange(_RUST, "my cat just jumped on the desk lol"), {"reply": "small talk"}),
        (_exchange(_RUST, "heat"), {"reply": "an answer"}),
        (_exchange(_RUST, "hang on so does gold rust too??"), {"reply": "a new question"}),
        (_exchange(_TIDES, "pass, skip it"), {"reply": "gives up"}),
        (_exchange(_ALLOY, "gotta be a haha", _ALLOY_OPTIONS), {"reply": "an answer"}),
        (_exchange(_ALLOY, "oh so is brass an alloy then?", _ALLOY_OPTIONS), {"reply": "a new question"}),
    ],
    most_tokens=14,
)
_GAS = "Which gas makes up most of the air?"
_GAS_OPTIONS = ["Oxygen", "Argon", "Carbon dioxide", "Nitrogen"]
CHOSEN = asking.Question(
    'Say which option the student chooses, even if it is a wrong one. Say "none" if they choose none of them.',
    {"chooses": {"enum": [*"ABCD", "none"]}},
    [
        (_exchange(_ALLOY, "gotta be a haha", _ALLOY_OPTIONS), {"chooses": "A"}),
        (_exchange(_GAS, "is it co2?", _GAS_OPTIONS), {"chooses": "C"}),
        (_exchange(_ALLOY, "so is steel one?", _ALLOY_OPTIONS), {"chooses": "none"}),
        (_exchange(_ALLOY, "when u melt two metals together", _ALLOY_OPTIONS), {"chooses": "B"}),
        (_exchange(_GAS, "not b, the last one", _GAS_OPTIONS), {"chooses": "D"}),
        (_exchange(_GAS, "helium", _GAS_OPTIONS), {"chooses": "none"}),
    ],
    most_tokens=12,
)
WISH = asking.Question(
    'Say what the student wants now: "quiz" to be asked questions, "lesson" to be taught, or "neither". One who asks '
    'for facts wants "neither", even if they speak of a test. Give the subject in their own words. Leave it empty if '
    "they name none, or only point back at the chat.",
    {"wants": {"enum": ["quiz", "lesson", "neither"]}, "subject": TEXT},
    [
        ("can u test me on the cold war", {"wants": "quiz", "subject": "the cold war"}),
        ("could you quiz me on the stuff we went over", {"wants": "quiz", "subject": ""}),
        ("i have a quiz on friday and im scared", {"wants": "neither", "subject": ""}),
        ("teach me how vectors add pls", {"wants": "lesson", "subject": "how vectors add"}),
        ("ask me some questions on that", {"wants": "quiz", "subject": ""}),
        ("how do you test for hydrogen", {"wants": "neither", "subject": ""}),
        ("ugh mock on monday, drill me on moles", {"wants": "quiz", "subject": "moles"}),
        ("can i get a clue", {"wants": "neither", "subject": ""}),
        ("history exam is tomorrow, give me the causes of the war", {"wants": "neither", "subject": ""}),
        ("teach me this bit from scratch", {"wants": "lesson", "subject": ""}),
        ("hazme preguntas sobre los volcanes", {"wants": "quiz", "subject": "los volcanes"}),
        ("quiz me on how to write an essay", {"wants": "quiz", "subject": "how to write an essay"}),
        ("got a quiz on poetry next week, what is a sonnet", {"wants": "neither", "subject": ""}),
        ("interroge-moi là-dessus", {"wants": "quiz", "subject": ""}),
    ],
    most_tokens=50,
)


@dataclass(frozen=True)
class Wish:
    to_be_taught: bool  # or only to be asked
    subject: str  # empty for what the chat is about


def move_of_button(text: str) -> Move | None:
    return next((move for move, words in BUTTONS.items() if is_same_text(text, str(words))), None)


def move_of(question: str, text: str, asker: Asker, options: Sequence[str] = ()) -> Move:
    """In doubt it is "other", which gets an answer and costs no mark. Raises ModelError."""
    answer = asker.ask(MOVE, _exchange(question, text, options))
    return _NAMES.get(text_in(answer.get("reply")), "other")


def option_chosen(question: str, options: Sequence[str], text: str, asker: Asker) -> str | None:
    """The model is not told the key, so it has no reason to favour it. Raises ModelError."""
    answer = asker.ask(CHOSEN, _exchange(question, text, options))
    return by_letter(options).get(text_in(answer.get("chooses")))


def wish_in(text: str, scope: Scope, asker: Asker) -> Wish | None:
    """Only a message that the gate passes costs a call to the model. Raises ModelError."""
    if label_of(gate.classifier, gate.judge, text) != "lesson" or not scope.passages().exists():
        return None
    answer = asker.ask(WISH, one_line(text))
    if answer.get("wants") not in ("quiz", "lesson"):
        return None
    subject = text_in(answer.get("subject"))
    return Wish(answer["wants"] == "lesson", "" if _is_borrowed(subject, text) else subject)


def _is_borrowed(subject: str, text: str) -> bool:
    """A small model may take a student's "that" to mean the subject of one of the examples."""
    is_in_an_example = any(subject in message for message, _answer in WISH.examples)
    return is_in_an_example and set(content_terms(subject)).isdisjoint(content_terms(text))
