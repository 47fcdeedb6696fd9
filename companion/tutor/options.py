"""The wrong options of a multiple-choice question. None may also be right."""

import random
import re
from collections.abc import Sequence
from itertools import islice

from companion.tutor.models import Question
from rag.models import Passage
from search.sentences import sentences
from search.terms import content_terms

WRONG_OPTIONS = 3
BROAD_AFTER = 4


def options_for(question: Question, neighbours: Sequence[Question], chance: random.Random) -> list[str]:
    """The key among three wrong options, or nothing if there are not that many. `neighbours` come nearest first."""
    if question.sort == Question.Sort.YEAR:
        wrong = [
            str(int(question.key) + years) for years in chance.sample([-40, -25, -12, -6, -3, 5, 9], WRONG_OPTIONS)
        ]
    else:
        together = _named_with(question)
        quotes = [set(content_terms(other.quote)) for other in neighbours]
        rivals = (other for other in neighbours if other.sort == question.sort and is_surely_wrong(other, question))
        rivals = (other for other in rivals if not any(set(content_terms(other.key)) <= said for said in together))
        # A term that many others are explained by names a broad class, to which the key may well belong.
        narrow = (
            other for other in rivals if sum(set(content_terms(other.key)) <= quote for quote in quotes) <= BROAD_AFTER
        )
        wrong = list({other.key.lower(): other.key for other in islice(narrow, WRONG_OPTIONS + 1)}.values())
    if len(wrong) < WRONG_OPTIONS:
        return []
    options = [question.key, *chance.sample(wrong, WRONG_OPTIONS)]
    return chance.sample(options, len(options))


def is_surely_wrong(other: Question, question: Question) -> bool:
    """Not so if either is explained by way of the other, as a kind or a part is, or both are explained alike."""
    key, rival = set(content_terms(question.key)), set(content_terms(other.key))
    said, rival_said = set(content_terms(question.quote)), set(content_terms(other.quote))
    alike = len((said - key) & (rival_said - rival)) > 0.3 * min(len(said - key), len(rival_said - rival))
    return not (rival <= said or key <= rival_said or alike) and _form(other.key) == _form(question.key)


def _named_with(question: Question) -> list[set[str]]:
    """The terms of each sentence that names the key. One that names a rival too may make it a kind of the key."""
    key = set(content_terms(question.key))
    texts = Passage.objects.filter(document=question.topic.document_id, text__icontains=question.key[:-2]).values_list(
        "text", flat=True
    )
    return [
        said
        for text in texts[:30]
        for span in sentences(text)
        if key <= (said := set(content_terms(text[slice(*span)])))
    ]


def _form(key: str) -> str:
    """An option that does not fit the sentence's grammar gives itself away."""
    if re.search(r"(?:ic|ous|ive|oid|ar)$", key):
        return "adjective"
    return "plural" if key.endswith("s") and not key.endswith(("ss", "is", "us", "ics")) else "singular"
