"""Keeps each document's topics and questions ready, so that a quiz starts at once."""

import re
import time
from collections.abc import Iterator

from django.db import transaction
from django.db.models import F, QuerySet

from companion.tutor.drafting import drafts_from
from companion.tutor.models import Prepared, Question, Topic
from rag.excerpts import excerpts_of
from rag.models import HEADING_JOINT, Document, Passage
from search.terms import terms

SECONDS_AT_A_TIME = 15
FEW_TERMS = 0.1  # questions for each passage, below which dates and numbers are asked too
_NO_TOPIC = re.compile(
    r"(?:\w+ )?(?:summary|introduction|overview|conclusions?|glossary|references|notes|exercises|review questions)",
    re.I,
)


def prepare(documents: QuerySet[Document], seconds: float = SECONDS_AT_A_TIME) -> None:
    until = time.monotonic() + seconds
    waiting = documents.filter(indexed_at__isnull=False).exclude(prepared__indexed_at=F("indexed_at"))
    for pk in waiting.order_by("pk").values_list("pk", flat=True)[:1000]:
        with transaction.atomic():
            if time.monotonic() < until and (
                document := Document.objects.select_for_update(no_key=True).filter(pk=pk).first()
            ):
                _prepare(document)


def topic_of(passage: Passage) -> Topic:
    titles = [title for title in passage.heading.split(HEADING_JOINT)[:2] if title and not _NO_TOPIC.fullmatch(title)]
    title = (titles[-1] if titles else passage.document.name)[:200]
    return Topic.objects.get_or_create(document=passage.document, title=title, defaults={"position": passage.position})[
        0
    ]


def _prepare(document: Document) -> None:
    """A question whose quote is still there keeps its row, and so its learners' reviews."""
    known = {(one.quote, one.key): one.pk for one in Question.objects.filter(topic__document=document)}
    made = list(_questions(document))
    if document.key_terms or sum(one.sort == Question.Sort.TERM for one in made) >= FEW_TERMS * document.passage_count:
        made = [one for one in made if one.sort == Question.Sort.TERM]
    for question in made:
        question.pk = known.pop((question.quote, question.key), None)
        question.save()
    Question.objects.filter(pk__in=known.values()).exclude(sort=Question.Sort.HINT, passage__isnull=False).delete()
    Prepared.objects.update_or_create(document=document, defaults={"indexed_at": document.indexed_at})


def _questions(document: Document) -> Iterator[Question]:
    asked, topics = set(), {}
    for passage in document.passages.order_by("position"):
        if passage.heading not in topics:
            topics[passage.heading] = topic_of(passage)
        for excerpt in excerpts_of(passage):
            for draft in drafts_from(excerpt.text, document.key_terms):
                if (subject := tuple(terms(draft.key if draft.sort == "term" else draft.clue))) not in asked:
                    asked.add(subject)
                    place = {
                        "topic": topics[passage.heading],
                        "passage": passage,
                        "page": passage.page,
                        "quote": excerpt.text,
                    }
                    yield Question(**place, **vars(draft) | {"aliases": list(draft.aliases)})
                    break
