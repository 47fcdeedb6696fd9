"""Has the model draft one question from one paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass

from common import asking
from common.asking import TEXT, Asker, text_in, texts_in
from common.languages import in_language_of
from companion.tutor.models import Question
from companion.tutor.questions.paragraphs import Paragraph

Sort = Question.Sort
WRONG_OPTIONS = 3

TASKS = {
    Sort.WHY: 'Ask for a reason that the text gives, starting with "Why".',
    Sort.CHOICE: "Ask a multiple-choice question.",
    Sort.HOW: 'Ask how something works, starting with "How".',
    Sort.APPLY: "Describe a case, and ask what would happen.",
    Sort.COMPARE: "Ask how two things in the text differ.",
}

_RULES = (
    "You are a teacher who sets an exam question on the main idea of a text. The student will not see the text, so "
    "the question names its subject and never mentions the text or a picture. The answer is one short, whole sentence "
    "that the text states. If the text only describes a picture, lists aims or sets an exercise, leave everything empty."
)
_COASTS = (
    "Sea breezes\nLand warms faster than water. By day, air over the land heats up and rises, and cool air flows in "
    "from the sea to replace it. At night the land cools faster, so the breeze blows out to sea."
)
_PICTURE = "Castles\nThe drawing shows a keep on the left and a gate on the right. Watch the video to see inside."

OPEN = asking.Question(
    _RULES,
    {"question": TEXT, "answer": TEXT},
    [
        (
            f"{_COASTS}\n\n{TASKS[Sort.WHY]}",
            {
                "question": "Why does a breeze blow in from the sea by day?",
                "answer": "Air over the land heats up and rises, and cool air from the sea replaces it.",
            },
        ),
        (f"{_PICTURE}\n\n{TASKS[Sort.HOW]}", {"question": "", "answer": ""}),
        (
            "Prices\nA price floor is a legal minimum price. Set above the market price, it makes sellers offer more "
            f"than buyers want, which leaves a surplus.\n\n{TASKS[Sort.APPLY]}",
            {
                "question": "A government sets a minimum price for milk above the market price. What would happen?",
                "answer": "Sellers offer more than buyers want, which leaves a surplus.",
            },
        ),
    ],
    most_tokens=130,
)
CHOICE = asking.Question(
    f"{_RULES} The three wrong answers are mistakes that students really make, as long as the answer and plainly false.",
    {"question": TEXT, "answer": TEXT, "wrong": {"type": "array", "items": TEXT, "maxItems": WRONG_OPTIONS}},
    [
        (_PICTURE, {"question": "", "answer": "", "wrong": []}),
        (
            _COASTS,
            {
                "question": "Why does the breeze on a coast blow out to sea at night?",
                "answer": "The land cools faster than the water.",
                "wrong": [
                    "The water cools faster than the land.",
                    "The ebbing tide drags the air with it.",
                    "The land stays warmer all night.",
                ],
            },
        ),
    ],
    most_tokens=220,
)


@dataclass(frozen=True)
class Draft:
    sort: str
    text: str  # empty if the paragraph has nothing to ask about
    key: str
    wrong: Sequence[str] = ()


def draft(paragraph: Paragraph, sort: Sort, asker: Asker) -> Draft | None:
    """None if the model's answer cannot be read. Raises ModelError."""
    source = f"{paragraph.heading}\n{paragraph.text}"
    if sort == Sort.CHOICE:
        answer = asker.ask(CHOICE, source + in_language_of(paragraph.text))
    else:
        answer = asker.ask(OPEN, f"{source}\n\n{TASKS[sort]}{in_language_of(paragraph.text)}")
    if "question" not in answer:
        return None
    wrong = texts_in(answer.get("wrong"))[:WRONG_OPTIONS] if sort == Sort.CHOICE else []
    return Draft(sort, text_in(answer["question"]), text_in(answer.get("answer")), wrong)
