"""Has the model draft one question on one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from common import asking
from common.asking import TEXT, Asker, text_in, texts_in
from common.languages import in_language_of
from companion.tutor.models import Question
from companion.tutor.questions.ideas import Idea
from rag.checking.wording import spelled_out

Sort = Question.Sort
WRONG_OPTIONS = 3

TASKS: dict[str, str] = {
    Sort.WHY: "Ask why.",
    Sort.CHOICE: "",
    Sort.HOW: "Ask how.",
    Sort.APPLY: "Give the condition, and ask what would happen.",
    Sort.COMPARE: "Ask how they differ.",
}

_RULES = (
    "You are a teacher. Turn the fact into an exam question, and answer it from the fact in one short sentence. The "
    "student will not see the text, so the question names its subject in full. It must not contain the answer."
)


def _task(context: str, fact: str, sort: str) -> str:
    return f"Context: {context}\nFact: {fact}\n{TASKS[sort]}".strip()


OPEN = asking.Question(
    _RULES,
    {"question": TEXT, "answer": TEXT},
    [
        (
            _task(
                "Ships. A steel hull is hollow.", "It floats because it displaces its own weight of water.", Sort.WHY
            ),
            {"question": "Why does a steel hull float?", "answer": "It displaces its own weight of water."},
        ),
        (
            _task("Prices.", "If a price floor is set above the market price, a surplus builds up.", Sort.APPLY),
            {
                "question": "What would happen if a price floor were set above the market price?",
                "answer": "A surplus would build up.",
            },
        ),
        (
            _task("Rust. Paint protects iron.", "It does so by keeping water and oxygen from the metal.", Sort.HOW),
            {
                "question": "How does paint protect iron from rust?",
                "answer": "It keeps water and oxygen from the metal.",
            },
        ),
        (
            _task("Trade.", "Whereas a tariff taxes imports, a quota limits their quantity.", Sort.COMPARE),
            {
                "question": "How does a tariff differ from a quota?",
                "answer": "A tariff taxes imports, but a quota limits their quantity.",
            },
        ),
    ],
    most_tokens=130,
)
CHOICE = asking.Question(
    f"{_RULES} Then give three false answers of the same length, as a student who mixes things up would give them.",
    {"question": TEXT, "answer": TEXT, "false": {"type": "array", "items": TEXT, "maxItems": WRONG_OPTIONS}},
    [
        (
            _task("Prices.", "A price floor is a legal minimum price.", Sort.CHOICE),
            {
                "question": "What is a price floor?",
                "answer": "A legal minimum price",
                "false": ["A legal maximum price", "The cost of making a good", "A tax on every sale"],
            },
        ),
        (
            _task("Weather. Air holds water vapour.", "Its change into droplets is called condensation.", Sort.CHOICE),
            {
                "question": "What happens in condensation?",
                "answer": "Water vapour changes into droplets",
                "false": ["Droplets change into water vapour", "Droplets freeze into ice", "Air changes into water"],
            },
        ),
    ],
    most_tokens=220,
)


@dataclass(frozen=True)
class Draft:
    sort: str
    text: str
    key: str
    wrong: Sequence[str] = ()


def draft(idea: Idea, asker: Asker) -> Draft | None:
    """None if the model's answer cannot be read. Raises ModelError."""
    context = " ".join([f"{idea.heading}.", *map(spelled_out, idea.before)])
    task = _task(context, spelled_out(idea.sentence), idea.sort) + in_language_of(idea.sentence.text)
    is_choice = idea.sort == Sort.CHOICE
    answer = asker.ask(CHOICE if is_choice else OPEN, task)
    if "question" not in answer:
        return None
    wrong = texts_in(answer.get("false"))[:WRONG_OPTIONS] if is_choice else []
    return Draft(idea.sort, text_in(answer["question"]), text_in(answer.get("answer")), wrong)
