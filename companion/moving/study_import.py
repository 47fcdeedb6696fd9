"""The parts of an export that rest on a library's documents, which are found here by their bytes."""

from django.utils import timezone
from django.utils.translation import gettext as _
from fsrs import Card
from fsrs.card import CardDict

from common.asking import texts_in
from common.dates import checked_moment
from common.errors import Refused
from companion.accounts.models import User
from companion.conclusions.models import Conclusion, KeyFact
from companion.moving.own_format import ATTEMPT
from companion.moving.own_items import CardItem, QuoteItem, ResultsItem, SourceItem, StudiedItem, TopicItem, moment_in
from companion.tutor.cards.own import add_card
from companion.tutor.forms import FURTHEST
from companion.tutor.models import Attempt, Plan, Question, Review
from companion.tutor.topics import readable_topics, refresh, topic_of
from rag.access import readable_documents
from rag.models import Document, Passage
from search.terms import terms


def add_conclusion(conclusion: Conclusion, facts: list[QuoteItem]) -> None:
    if not Conclusion.objects.filter(answer=conclusion.answer_id).exists():
        passages = [(_passage(conclusion.user, fact), fact["quote"]) for fact in facts]
        conclusion.status = Conclusion.Status.READY
        conclusion.terms = terms(conclusion.question)
        conclusion.stale = conclusion.stale or Conclusion.Stale.UNCHECKED
        conclusion.save()
        for passage, quote in passages:
            KeyFact.objects.create(
                conclusion=conclusion, document=passage.document, passage=passage, page=passage.page, quote=quote
            )


def add_studied(user: User, item: StudiedItem) -> None:
    """A question that is not here yet comes up in reviews only, so that no import puts one into others' quizzes."""
    passage = _passage(user, item)
    refresh(Document.objects.filter(pk=passage.document_id))
    same = Question.objects.filter(passage=passage, quote=item["quote"], key=item["key"])
    question = same.first()
    if not question:
        question = Question.objects.create(
            topic=topic_of(passage),
            passage=passage,
            page=passage.page,
            quote=item["quote"],
            text=item["clue"],
            key=item["key"],
            options=texts_in(item["options"]) if item["key"] in item.get("options", ()) else [],
            sort=Question.Sort.IMPORTED,
        )
    _add_results(user, question, item)


def add_own_card(user: User, item: CardItem) -> None:
    card = user.cards.filter(text=item["question"], key=item["answer"], deck=item["deck"]).first()
    _add_results(user, card or add_card(user, item["question"], item["answer"], item["deck"]), item)


def add_plan(plan: Plan, topics: list[TopicItem]) -> None:
    user = plan.user
    if user.plans.filter(title=plan.title, exam_on=plan.exam_on).exists():
        return
    if plan.exam_on > timezone.localdate() + FURTHEST:
        raise Refused(_("A plan reaches a year ahead at most."))
    refresh(readable_documents(user).filter(sha256__in=[topic["sha256"] for topic in topics]))
    plan.save()
    for topic in topics:
        found = readable_topics(user).filter(document__sha256=topic["sha256"], title=topic["title"]).first()
        if not found:
            raise _not_here(topic)
        plan.topics.add(found)


def _add_results(user: User, question: Question, item: ResultsItem) -> None:
    if not item["review"] or user.reviews.filter(question=question).exists():
        return
    card = item["review"]["card"] and _checked_card(item["review"]["card"])
    due = item["review"]["due"] and moment_in(item["review"]["due"])
    Review.objects.create(user=user, question=question, card=card, due=due)
    for one in item["attempts"]:
        given = {name: one[name] for name in ATTEMPT} | {"feedback": one.get("feedback", "")}
        given["answered_at"] = one["answered_at"] and moment_in(one["answered_at"])
        Attempt.objects.create(user=user, question=question, topic=question.topic, **given)


def _checked_card(exported: CardDict) -> CardDict:
    card = Card.from_dict(exported)
    checked_moment(card.due)
    if card.last_review:
        checked_moment(card.last_review)
    return card.to_dict()


def _passage(user: User, source: QuoteItem) -> Passage:
    documents = readable_documents(user).filter(sha256=source["sha256"])
    if passage := Passage.objects.filter(document__in=documents, text__contains=source["quote"]).first():
        return passage
    raise _not_here(source)


def _not_here(source: SourceItem) -> Refused:
    return Refused(
        _("“%(name)s” is not in this library. Once it is, import the file again.") % {"name": source["document"]}
    )
