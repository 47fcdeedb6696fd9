"""A message's notes as memories in the making: each with its quote, kind, weight and lifetime."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.utils import timezone

from common.asking import Asker
from memory import labels
from memory.categories import SLOTS
from memory.classifiers import gate, mood, notes
from memory.classifiers.notes import Category
from memory.learning.dating import expiry_of, with_date
from memory.learning.extracting import as_exchange, notes_in
from memory.learning.quotes import quote_for
from memory.learning.realness import is_real
from memory.models import Utterance
from memory.privacy.second_look import private_topic
from text.clauses import GAP
from text.sentences import sentences

LONGEST_READ = 3000  # characters; what is longer was pasted
LONGEST_ANSWER = 120  # characters of a message that may need the assistant's question to be understood
PASSING = timedelta(days=7)


@dataclass(frozen=True)
class Proposal:
    text: str
    quote: str
    category: Category
    private_topic: str = ""
    emotional_weight: float = 0.0
    happens_on: date | None = None
    expires_at: datetime | None = None


def proposals_in(asker: Asker, source: Utterance, assistant_said: str, *, asked_to: bool = False) -> list[Proposal]:
    """With `asked_to`, the user asked for this to be remembered, so it passes the gate. Raises ModelError."""
    message = source.text.replace(GAP, "").strip(" ,.") if source.cut else source.text
    if not message or len(message) > LONGEST_READ:
        return []
    if not asked_to and _only_asks_to_recall(message):
        return []
    if asked_to:
        question: str | None = ""
    elif source.cut:  # what is left beside a secret is a fragment, unlike the gate's examples
        question = "" if is_real(asker, as_exchange(message, "")) else None
    else:
        question = _passes_gate(asker, message, _question_in(assistant_said))
    if question is None:
        return []
    written = notes_in(asker, message, question)
    categories = map(notes.verdict, labels.scores(notes.classifier, written, background=asker.background))
    kept = {
        note: category for note, category in zip(written, categories, strict=True) if asked_to or category != "junk"
    }
    if not kept:
        return []

    (moods,) = labels.scores(mood.classifier, [message], background=asker.background)
    weight = min(max(sum(moods.values()), 0), 1)
    proposals = []
    for note, category in kept.items():
        quote = quote_for(note, message) or message
        topic = private_topic(asker, note, quote, category)
        if topic != "secret":
            proposals.append(Proposal(note, quote, category, topic, weight))
    return [_dated(asker, _without_private_quote(one, proposals), source) for one in proposals]


def _only_asks_to_recall(message: str) -> bool:
    """Such a question is all about the user's life, so the gate passes it, and yet it tells nothing."""
    is_one_question = len(sentences(message)) == 1 and message.rstrip().endswith(("?", "？"))
    return is_one_question and labels.command_in(message) == "recall"


def _passes_gate(asker: Asker, message: str, question: str) -> str | None:
    """None if there is nothing to learn. Otherwise the assistant's question, if the message needs it, or ""."""
    ends = list(dict.fromkeys([message[: labels.LONGEST_TEXT], message[-labels.LONGEST_TEXT :]]))
    as_answer = [gate.with_question(question, message)] if question and len(message) <= LONGEST_ANSWER else []
    scores = [one["personal"] for one in labels.scores(gate.classifier, ends + as_answer, background=asker.background)]
    best = max(scores)
    if best < gate.DOUBTFUL:
        return None
    if not as_answer or scores[-1] < gate.DOUBTFUL:
        question = ""
    if best >= gate.SURE or is_real(asker, as_exchange(message, question)):
        return question
    return None


def _question_in(reply: str) -> str:
    last = [reply[start:end] for start, end in sentences(reply)][-1:]
    return last[0][-200:] if last and last[0].endswith(("?", "？")) else ""


def _without_private_quote(proposal: Proposal, all_of_them: list[Proposal]) -> Proposal:
    private = [one.quote for one in all_of_them if one.private_topic]
    shares_one = any(quote in proposal.quote or proposal.quote in quote for quote in private)
    return replace(proposal, quote="") if shares_one and not proposal.private_topic else proposal


def _dated(asker: Asker, proposal: Proposal, source: Utterance) -> Proposal:
    if proposal.category == "instruction" or proposal.category in SLOTS:
        return proposal
    zone = source.user.zone
    today = timezone.localdate(source.said_at, zone)
    text, dated = with_date(asker, proposal.text, today)
    if proposal.category == "passing":
        return replace(proposal, text=text, expires_at=source.said_at + PASSING)
    if dated is None:
        return proposal
    expires_at = expiry_of(dated, today, zone) if proposal.category == "plan" else None
    return replace(proposal, text=text, happens_on=dated.first, expires_at=expires_at)
