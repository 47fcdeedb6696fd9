"""Marks an answer by its meaning: right, partly right or wrong, with what was missing."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from common import asking
from common.asking import TEXT, Asker, one_line, text_in
from common.errors import Refused
from companion.tutor.models import LONGEST_SIDE, Attempt, Question
from inference.errors import ModelError
from rag.checking.wording import shared_words
from search.encoders import entailment

Result = Attempt.Result
LONGEST_QUESTION = 1200  # characters; what is asked stands at the end
LIKELY = 0.5  # a probability from the entailment model
LEAST_SHARE = 0.2  # of the key's words


def _about(question: str, key: str, response: str) -> str:
    return f"Question: {one_line(question)[-LONGEST_QUESTION:]}\nKey: {one_line(key)}\nStudent: {one_line(response)}"


GRADE = asking.Question(
    "You mark a student's answer against the key. Spelling, grammar and wording do not matter, and nor do details "
    'that the question gives. "right": it has the main idea of the key. "partly": it has some of it, but leaves out '
    'something that the question asks for. "wrong": it says something else, or only repeats the question. Unless it '
    "is right, say in a few words what is missing or mixed up.",
    {"grade": {"enum": list(Attempt.CREDIT)}, "missing": TEXT},
    [
        (
            _about(
                "Why does a breeze blow in from the sea by day?",
                "Air over the land heats up and rises, and cool air from the sea replaces it.",
                "hot air on land goes up so the cold air comes in",
            ),
            {"grade": "right", "missing": ""},
        ),
        (
            _about("Lines that run from pole to pole measure _____.", "longitude", "latitude"),
            {"grade": "wrong", "missing": "Latitude is north or south; longitude is east or west."},
        ),
        (
            _about(
                "Ana left one bike in the rain and one in a shed. Which rusted, and why?",
                "The bike in the rain rusted, because iron reacts with water and oxygen.",
                "The one outside.",
            ),
            {"grade": "partly", "missing": "The reason: iron reacts with water and oxygen."},
        ),
        (
            _about(
                "Why is a ramp useful for loading a van?",
                "A ramp spreads the work over a longer distance, so less force is needed.",
                "Becuase you dont have to push as hard, it is just further.",
            ),
            {"grade": "right", "missing": ""},
        ),
        (
            _about(
                "Why did the shadow get shorter during the morning?",
                "The Sun rose higher in the sky.",
                "Because it was the morning and the shadow got small.",
            ),
            {"grade": "wrong", "missing": "The cause: the Sun rises higher."},
        ),
        (
            _about("What does a bad harvest do to the price of wheat?", "Supply falls, so the price rises.", "goes up"),
            {"grade": "right", "missing": ""},
        ),
    ],
    most_tokens=70,
    usable_if_cut_off=True,
)
ASKS_FOR = asking.Question(
    'Say what an exam question asks for: "a list" of several named things, or "something else".',
    {"asks_for": {"enum": ["a list", "something else"]}},
    [
        ("Name the primary colours of light.", {"asks_for": "a list"}),
        ("Why did the shadow get shorter during the morning?", {"asks_for": "something else"}),
        ("Ana left one bike in the rain and one in a shed. Which rusted, and why?", {"asks_for": "something else"}),
        ("What does a fire need in order to burn?", {"asks_for": "a list"}),
        ("How could you tell two magnets apart? Describe your test.", {"asks_for": "something else"}),
        ("Which two rivers meet at Khartoum?", {"asks_for": "a list"}),
    ],
    most_tokens=14,
)


@dataclass(frozen=True)
class Mark:
    grade: str
    feedback: str = ""


def mark_at_sight(question: Question, options: Sequence[str], response: str) -> Mark | None:
    """Where no model is needed: for multiple choice, and for the key's own text."""
    if not response.strip():
        raise Refused(_("Give an answer first, or skip the question."))
    if len(response) > LONGEST_SIDE:
        raise Refused(_("An answer may have 4,000 characters at most."))
    if any(is_same_text(response, key) for key in (question.key, *question.aliases)):
        return Mark(Result.RIGHT)
    return Mark(Result.WRONG) if options else None


def mark_by_meaning(question: Question, response: str, asker: Asker) -> Mark:
    """Raises ModelError."""
    answer = asker.ask(GRADE, _about(question.text, question.key, response))
    grade = text_in(answer.get("grade"))
    if grade not in Attempt.CREDIT:
        raise ModelError(_("The chat model gave no mark that could be read. Try again."))
    if grade == Result.RIGHT or (grade == Result.PARTLY and _is_only_brief(response, question, asker)):
        return Mark(Result.RIGHT)
    return Mark(grade, text_in(answer.get("missing")))


def is_same_text(one: str, other: str) -> bool:
    return one_line(one).casefold().rstrip(".") == one_line(other).casefold().rstrip(".")


def _is_only_brief(response: str, question: Question, asker: Asker) -> bool:
    """A second opinion, since a small model calls an answer partly right when it is only brief."""
    key = question.key
    covers_key, follows_from_key = entailment().judge([(response, key), (key, response)])
    if covers_key.entailment > LIKELY:
        return True
    if follows_from_key.entailment <= LIKELY or shared_words(key, response) < LEAST_SHARE:
        return False
    # Half of a list follows from the key too, and is no whole answer.
    return asker.ask(ASKS_FOR, one_line(question.text)[-LONGEST_QUESTION:]).get("asks_for") != "a list"
