"""A nudge towards the answer, which does not give it away."""

from django.utils.translation import gettext as _

from common import asking
from common.asking import TEXT, Asker, one_line, text_in
from common.languages import in_language_of
from companion.tutor.models import Attempt, Question
from search.terms import content_terms

MOST_GIVEN_AWAY = 0.5  # the share of the key's own words

HINT = asking.Question(
    "A student is stuck on a question. Give a hint of one short sentence: tell them what to think about, but do not "
    "state the answer.",
    {"hint": TEXT},
    [
        (
            "Question: Why does a breeze blow in from the sea by day?\nAnswer: Air over the land heats up and rises, "
            "and cool air from the sea replaces it.",
            {"hint": "Think about which warms faster in the sun, and what warm air does."},
        ),
        (
            "Question: A minimum price for milk is set above the market price. What would happen?\nAnswer: Sellers "
            "offer more than buyers want, which leaves a surplus.",
            {"hint": "Think about how a farmer and a shopper would each react to a high price."},
        ),
    ],
    most_tokens=50,
)


def hint_at_hand(attempt: Attempt) -> str:
    """Empty if the model has yet to write one."""
    assert attempt.question
    if attempt.options:
        wrong = next(option for option in attempt.options if option != attempt.question.key)
        return _("You can rule out “%(option)s”") % {"option": wrong}
    return attempt.question.hint


def write_hint(question: Question, asker: Asker) -> str:
    """Raises ModelError."""
    about = f"Question: {one_line(question.text)}\nAnswer: {one_line(question.key)}{in_language_of(question.text)}"
    hint = text_in(asker.ask(HINT, about).get("hint"))
    telling = set(content_terms(question.key)) - set(content_terms(question.text))
    if not hint or len(telling & set(content_terms(hint))) > MOST_GIVEN_AWAY * len(telling):
        hint = _("The answer begins: “%(start)s…”") % {"start": _start_of(question.key)}
    if not asker.cancellation.cancelled:
        Question.objects.filter(pk=question.pk, key=question.key).update(hint=hint)
    question.hint = hint
    return hint


def _start_of(key: str) -> str:
    third = key[: max(len(key) // 3, 1)]
    return third.rpartition(" ")[0] or third
