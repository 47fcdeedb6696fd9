"""A statement as a memory in the making: its wording, kind, weight and lifetime."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from memory.learning.dates import Dated, with_dates
from memory.learning.gist import gist_of
from memory.learning.instructions import is_about_replies
from memory.learning.wording import third_person
from memory.learning.words import is_past, pattern
from memory.models import Memory
from memory.sensitive import is_dietary

AFTERMATH = timedelta(days=14)  # a plan outlives its day by this much, so that it can be asked about
PASSING = timedelta(days=7)

_PASSING = pattern(
    r"\b(?:a (?:cold|cough|fever|headache|hangover|sore \w+)|the flu|off sick|is (?:ill|sick)$|on (?:holiday|vacation)|jet.?lag\w*"
    r"|is (?:staying|visiting)|for (?:now|the (?:week|weekend|day|time being)|a (?:few days|week))|right now)\b"
)
_STRONG_FEELING = pattern(
    r"\b(?:died|passed away|funeral|grie\w+|divorc\w+|broke up|married|wedding|engaged|baby|born|fired|laid off|failed|terrified"
    r"|devastated|heartbroken|lonely|bullied|thrilled|proud|dream)\b"
)
_FEELING = pattern(
    r"\b(?:loves?|hates?|afraid|scared|nervous|worried|anxious|stressed|excited|struggl\w+|miss(?:es)?|exam|interview|passed|won)\b"
)


@dataclass(frozen=True)
class Proposal:
    text: str
    quote: str
    kind: str = Memory.Kind.FACT
    happens_on: date | None = None
    lasts_until: date | None = None
    corrects: bool = False  # "sorry, I meant…"
    adds: bool = False  # "too", "also"
    replaces: int | None = None  # the memory that it was made from, by a correction

    @property
    def importance(self) -> float:
        if is_dietary(self.text) or self.kind == Memory.Kind.INSTRUCTION:
            return 0.9
        gist = gist_of(self.text)
        return 0.4 if gist.whose or gist.ended else 0.7 if gist.slot else 0.5

    @property
    def emotional_weight(self) -> float:
        return 0.9 if _STRONG_FEELING.search(self.text) else 0.5 if _FEELING.search(self.text) else 0.0


def proposal_from(statement: str, quote: str, today: date) -> Proposal:
    """`statement` is in the first person, and `today` is the day on which it was said."""
    text = third_person(statement)
    past = any(is_past(word) for word in text.split()[:4]) and not re.search(
        r"\b(?:is|are|will)\b|\bmoved to \w+day", text, re.I
    )
    return dated_proposal(with_dates(text, today, past=past), quote, today)


def dated_proposal(dated: Dated, quote: str, today: date) -> Proposal:
    text, gist = dated.text, gist_of(dated.text)
    if not gist.whose and is_about_replies(text):
        return Proposal(text, quote, Memory.Kind.INSTRUCTION)
    if dated.first and dated.last and not re.search(r"\bsince\b|^birthday|\bborn\b", text, re.IGNORECASE):
        ahead = dated.last >= today and not is_past(text.removeprefix("Has ").split()[0]) and gist.slot != ":home"
        return Proposal(text, quote, Memory.Kind.EVENT, dated.first, dated.last + AFTERMATH if ahead else None)
    kind = Memory.Kind.PREFERENCE if gist.relation == "like" and not gist.whose else Memory.Kind.FACT
    return Proposal(text, quote, kind, lasts_until=today + PASSING if _PASSING.search(text) else None)
