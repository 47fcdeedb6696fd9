"""The parts of an export that rest on a library's documents, which are found here by their bytes."""

from typing import Any

from django.utils.translation import gettext as _
from fsrs import Card

from common.errors import Refused
from companion.accounts.models import User
from companion.conclusions.models import Conclusion, KeyFact
from companion.moving.own_format import ATTEMPT
from companion.tutor.models import Attempt, Question, Review
from companion.tutor.preparing import prepare, topic_of
from rag.access import readable_documents
from rag.models import Document, Passage
from search.terms import terms


def add_conclusion(conclusion: Conclusion, facts: Any) -> None:
    if not Conclusion.objects.filter(answer=conclusion.answer_id).exists():
        passages = [(_passage(conclusion.user, fact), fact["quote"]) for fact in facts]
        conclusion.status, conclusion.terms = Conclusion.Status.READY, terms(conclusion.question)
        conclusion.stale = conclusion.stale or Conclusion.Stale.UNCHECKED
        conclusion.save()
        for passage, quote in passages:
            KeyFact.objects.create(
                conclusion=conclusion, document=passage.document, passage=passage, page=passage.page, quote=quote
            )


def add_studied(user: User, item: Any) -> None:
    passage = _passage(user, item)
    prepare(Document.objects.filter(pk=passage.document_id))
    made = {"topic": topic_of(passage), "page": passage.page, "clue": item["clue"], "sort": Question.Sort.HINT}
    where = {"passage": passage, "quote": item["quote"], "key": item["key"]}
    question = Question.objects.filter(**where).first() or Question.objects.create(**where, **made)
    card = item["review"]["card"] and Card.from_dict(item["review"]["card"]).to_dict()
    if Review.objects.get_or_create(
        user=user, question=question, defaults={"card": card, "due": item["review"]["due"]}
    )[1]:
        for one in item["attempts"]:
            Attempt.objects.create(
                user=user, question=question, topic=question.topic, **{name: one[name] for name in ATTEMPT}
            )


def _passage(user: User, source: Any) -> Passage:
    documents = readable_documents(user).filter(sha256=source["sha256"])
    if passage := Passage.objects.filter(document__in=documents, text__contains=source["quote"]).first():
        return passage
    raise Refused(
        _("“%(name)s” is not in this library. Once it is, import the file again.") % {"name": source["document"]}
    )
