"""Study mode in a chat: a hint before the answer, a question back, and what the learner got wrong before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from companion.accounts.models import User
from companion.tutor import quizzes
from companion.tutor.drafting import GAP, Draft, is_sound
from companion.tutor.models import Attempt, Question
from companion.tutor.moves import move_of
from companion.tutor.preparing import topic_of
from companion.tutor.progress import STRONG, WEAK, masteries
from inference.chat import ChatModel
from rag.access import readable_documents
from rag.answering import Evidence
from rag.answering.quoting import block_quote
from rag.answering.words import asks
from rag.excerpts import Citation
from rag.models import Passage

NOT_AGAIN_WITHIN = timedelta(minutes=20)

_WANTS_IT_STRAIGHT = re.compile(r"\b(?:just (?:tell|give)|no hints?|straight answer)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Said:
    """Something that code says in the tutor's place, or after it."""

    text: str
    asks: Question | None = None
    citations: Sequence[Citation] = ()


def is_an_aside(text: str) -> bool:
    """A question or a request, typed into a quiz where an answer was expected. "Osmosis?" is an answer."""
    requests = re.match(r"\W*(?:explain|describe|tell me about|help|quiz|thanks|let['’]?s)\b", text, re.IGNORECASE)
    guesses = re.match(r"\W*(?:is it|are they|would it be|could it be)\b", text, re.IGNORECASE)
    return bool(requests) or (not guesses and len(text.split()) > 2 and asks(text.rstrip("? ")))


def mark_reply(user: User, asked_by: int, text: str, model: ChatModel) -> Said | None:
    """If the message before asked a question and this one answers it. Raises ModelError."""
    attempt = (
        user.attempts.filter(message=asked_by, question__isnull=False)
        .select_related("question__topic__document")
        .first()
    )
    if not (attempt and attempt.question) or len(text) > 200:
        return None
    question = attempt.question
    if not readable_documents(user).filter(pk=question.topic.document_id).exists():
        return None
    move = move_of(question.clue, text, model)
    if move == "other":
        return None
    gave_up = move == "give up"
    right = not gave_up and quizzes.is_right(attempt, text)
    quizzes.settle(
        attempt, Attempt.Result.SKIPPED if gave_up else Attempt.Result.RIGHT if right else Attempt.Result.WRONG
    )
    verdict = _("Here it is:") if gave_up else _("Yes, that’s it:") if right else _("Not quite. It is:")
    words = f"{verdict} **{question.key}**."
    words += block_quote(question.quote, "", after=words)
    return Said(
        words,
        citations=[
            Citation(question.topic.document_id, question.passage_id or 0, question.page, question.quote, len(words))
        ],
    )


def hint(text: str, evidence: Evidence) -> Said | None:
    """The sentence that answers, with the answer left out."""
    if not evidence.short_answer or _WANTS_IT_STRAIGHT.search(text):
        return None
    key, quote = evidence.short_answer.words, evidence.short_answer.sentence.text
    draft = Draft(quote.replace(key, GAP, 1), key, Question.Sort.HINT)
    if not key or len(key.split()) > 5 or not is_sound(draft, quote):
        return None
    if not (passage := Passage.objects.filter(pk=evidence.short_answer.sentence.passage_id).first()):
        return None
    fields = {"topic": topic_of(passage), "page": passage.page, "clue": draft.clue, "sort": draft.sort}
    question = Question.objects.filter(passage=passage, quote=quote, key=key).first() or Question.objects.create(
        passage=passage, quote=quote, key=key, **fields
    )
    return Said(
        f"{_('Have a go first. Here is a hint:')}{_gapped(question)}\n\n{_('What goes in the gap? Or say “tell me”.')}",
        question,
    )


def notes_on_learner(user: User, evidence: Evidence) -> list[str]:
    known = masteries(user, Q(topic__document__in=_documents_of(evidence)))
    if not known:
        return []
    lines = []
    if known[0].on() < WEAK:
        lines.append(f"The learner finds “{known[0].topic.title}” hard: start from the basics, in plain words.")
    elif known[0].on() > STRONG:
        lines.append("The learner knows this subject well: skip the basics, and go deeper.")
    if missed := _missed(user, evidence)[:2]:
        lines.append(f"They got these wrong before: {', '.join(question.key for question in missed)}.")
    return lines


def question_back(user: User, evidence: Evidence, reply: str) -> Said | None:
    lately = user.attempts.filter(message__created_at__gt=timezone.now() - NOT_AGAIN_WITHIN)
    just_asked = set(lately.values_list("question", flat=True))
    missed = [question for question in _missed(user, evidence) if question.pk not in just_asked]
    near = Q(passage__in={sentences[0].passage_id for sentences in evidence.passages[:3]})
    new, same_document = ~Q(pk__in=just_asked - {None}), Q(topic__document=evidence.excerpts[0].document_id)
    fresh = quizzes.pick(user, near & new, 5) or quizzes.pick(user, same_document & new, 5)
    if not (question := next(iter(missed or sorted(fresh, key=lambda one: one.quote in reply)), None)):
        return None
    lead = _("This one tripped you up before, so try it again:") if missed else _("Now one for you:")
    return Said(f"\n\n{lead}{_gapped(question)}", question)


def note_asked(user: User, question: Question, message_id: int) -> None:
    if Question.objects.filter(pk=question.pk).exists():
        fields = {"user": user, "question": question, "topic_id": question.topic_id, "kind": Attempt.Kind.GAP}
        Attempt.objects.get_or_create(message_id=message_id, defaults=fields)


def _missed(user: User, evidence: Evidence) -> list[Question]:
    """Those from the same documents whose latest result was wrong, latest first."""
    marked = user.attempts.filter(topic__document__in=_documents_of(evidence), question__isnull=False)
    latest = {
        one.question: one.result
        for one in marked.exclude(result__in=["", "skipped"]).select_related("question").order_by("answered_at")
    }
    return [question for question, result in reversed(latest.items()) if question and result == Attempt.Result.WRONG]


def _documents_of(evidence: Evidence) -> set[int]:
    return {sentences[0].document_id for sentences in evidence.passages[:2]}


def _gapped(question: Question) -> str:
    return block_quote(question.clue, "", after=" ").replace(GAP, r"\_" * len(GAP))
