"""Decides whether a drafted question may be shown. The cheap checks come first."""

import random
from collections.abc import Iterable

from common import asking
from common.asking import Asker
from companion.tutor.models import Question
from companion.tutor.questions.ideas import Idea
from companion.tutor.questions.writing import Draft
from rag.checking import Checker
from rag.checking.wording import shared_words
from rag.excerpts import Excerpt, one_quote
from search.encoders import entailment
from text.sentences import sentences

LONGEST = 400  # characters, of a question, a key or an option
FEWEST_WRONG_OPTIONS = 2
SAME_WORDS = 0.8
LIKELY = 0.5  # a probability from the entailment model


STANDS_ALONE = asking.Question(
    'A student gets this exam question without the book. Say whether it is about "the subject" and so can be '
    'answered, or about "the page": the text itself, a picture, an example in it, or something that it does not name.',
    {"about": {"enum": ["the subject", "the page"]}},
    [
        ("Why does bread rise in the oven?", {"about": "the subject"}),
        ("What does the left half of the diagram show?", {"about": "the page"}),
        ("A ship sails from the sea into a river. What would happen to its draught?", {"about": "the subject"}),
        ("Why is this process so slow?", {"about": "the page"}),
        ("How does a tariff differ from a quota?", {"about": "the subject"}),
        ("Why does the jar in the example break?", {"about": "the page"}),
        ("What is a sonnet?", {"about": "the subject"}),
        ("What happens to the remaining liquid in most cases?", {"about": "the page"}),
    ],
    most_tokens=12,
)


def _with_key(question: str, key: str) -> str:
    return f"Question: {question}\nKey: {key}"


DEFINITE, VAGUE, CIRCULAR, BESIDE = "a definite answer", "too vague", "only repeats the question", "not what was asked"
KEY_ANSWERS = asking.Question(
    f'You check exam questions. Say whether the key is "{DEFINITE}" that tells the student something, or is "{VAGUE}", '
    f'or "{CIRCULAR}", or is "{BESIDE}".',
    {"key": {"enum": [DEFINITE, VAGUE, CIRCULAR, BESIDE]}},
    [
        (_with_key(question, key), {"key": verdict})
        for question, key, verdict in [
            ("Why does a steel hull float?", "It displaces its own weight of water.", DEFINITE),
            ("Why are there no glaciers in the desert?", "Glaciers do not form in the desert.", CIRCULAR),
            ("How do most rivers shape the land?", "They shape it in a different way.", VAGUE),
            ("How does a tariff differ from a quota?", "A tariff taxes imports, but a quota limits them.", DEFINITE),
            ("How do filters differ in their strength?", "They let some frequencies pass but not others.", BESIDE),
            ("What would happen if a price floor were set above the market price?", "A surplus would grow.", DEFINITE),
            ("How did the two reigns differ?", "Most changes came in the second, which was quite unlike it.", VAGUE),
            ("Why do erosion and landslides occur?", "They occur because of erosion.", CIRCULAR),
            ("What is a price floor?", "A legal minimum price", DEFINITE),
        ]
    ],
    most_tokens=14,
)


def _numbered(question: str, options: list[str]) -> str:
    return "\n".join([question, *(f"{number}. {option}" for number, option in enumerate(options, 1))])


TRUE_OPTIONS = asking.Question(
    "Give the number of every option that is a true answer to the question. There may be several.",
    {"true": {"type": "array", "items": {"type": "integer"}, "maxItems": 4}},
    [
        (_numbered("What is a type of rock?", ["Granite", "Nylon", "Basalt"]), {"true": [1, 3]}),
        (_numbered("What is a tariff?", ["A limit on exports", "A loan", "A tax on imports"]), {"true": [3]}),
        (
            _numbered("What does a battery do?", ["It cools wires", "It stores energy", "It gives power"]),
            {"true": [2, 3]},
        ),
    ],
    most_tokens=20,
)


class Unsound(Exception):
    """The message says which check the question failed."""


def vetted(draft: Draft, idea: Idea, others: Iterable[Question], asker: Asker) -> Question:
    """An unsaved question. Raises Unsound and ModelError."""
    if not (draft.text and draft.key) or max(map(len, [draft.text, draft.key, *draft.wrong])) > LONGEST:
        raise Unsound("It is malformed.")
    if shared_words(draft.key, draft.text) >= SAME_WORDS:
        raise Unsound("The question gives its key away.")
    if any(_repeats(draft, other) for other in others):
        raise Unsound("It has been asked before.")

    checker = Checker(idea.excerpts, draft.text, background=asker.background)
    sources = _sources_of_key(draft.key, checker)
    if not _states_the_case(draft, sources, asker):
        raise Unsound("It assumes something that the text does not say.")
    if asker.ask(KEY_ANSWERS, _with_key(draft.text, draft.key)).get("key") != DEFINITE:
        raise Unsound("Its key does not answer it.")
    options = _options(draft, checker, asker) if draft.sort == Question.Sort.CHOICE else []
    if asker.ask(STANDS_ALONE, draft.text).get("about") != "the subject":
        raise Unsound("It does not stand alone.")
    return Question(
        sort=draft.sort,
        text=draft.text,
        key=draft.key,
        options=options,
        passage=idea.passage,
        page=idea.passage.page,
        quote=one_quote(sources),
    )


def _repeats(draft: Draft, other: Question) -> bool:
    def alike(one: str, two: str) -> bool:
        return min(shared_words(one, two), shared_words(two, one)) >= SAME_WORDS

    return alike(draft.text, other.text) or alike(draft.key, other.key)


def _sources_of_key(key: str, checker: Checker) -> list[Excerpt]:
    checks = [checker.check_or_raise(key[start:end], key[:start]) for start, end in sentences(key)]
    if not checks or any(check.verdict != "supported" for check in checks):
        raise Unsound("The text does not support its key.")
    return [excerpt for check in checks for excerpt in check.excerpts]


def _states_the_case(draft: Draft, sources: list[Excerpt], asker: Asker) -> bool:
    """A key can be the text's own words, and yet answer a question that misstates the case."""
    pair = (one_quote(sources), f"{draft.text} {draft.key}")
    return entailment().judge([pair], background=asker.background)[0].entailment >= LIKELY


def _options(draft: Draft, checker: Checker, asker: Asker) -> list[str]:
    """The key, and those wrong options that neither the text nor the model's own knowledge makes right."""
    distinct = {option.casefold(): option for option in draft.wrong if option}
    distinct.pop(draft.key.casefold(), None)
    wrong = [option for option in distinct.values() if checker.check_or_raise(option).verdict != "supported"]
    if len(wrong) >= FEWEST_WRONG_OPTIONS:
        true = asker.ask(TRUE_OPTIONS, _numbered(draft.text, [*wrong, draft.key])).get("true")
        wrong = [option for number, option in enumerate(wrong, 1) if isinstance(true, list) and number not in true]
    if len(wrong) < FEWEST_WRONG_OPTIONS:
        raise Unsound("Another option may be right.")
    return random.sample([draft.key, *wrong], len(wrong) + 1)
