"""Finds the part of the library that a lesson is about."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db import transaction

from companion.chat.models import Citation, Conversation
from companion.tutor import progress
from companion.tutor.models import Quiz, Topic
from companion.tutor.topics import passages_of, refresh, topic_of
from rag.access import Scope
from rag.answering.naming import chapter_named, documents_named
from rag.answering.overview import passages_of_chapter
from rag.answering.relevance import relevant, strength
from rag.models import Document, Passage
from rag.retrieval.hybrid import search

PASSAGES = 6
MOST_PASSAGES = 200


def passages_about(subject: str, conversation: Conversation, scope: Scope) -> list[Passage]:
    """Best first. With no subject, it is what the chat last cited, or else the topic that the user needs most."""
    within = scope.passages().select_related("document")
    if not subject:
        return passages_cited(conversation, scope)[:PASSAGES] or _most_needed(conversation, scope)
    if named := documents_named(subject, scope):
        return list(within.filter(document__in=named.document_ids).order_by("pk")[:MOST_PASSAGES])
    number = chapter_named(subject)
    if number is not None:
        if chapter := list(passages_of_chapter(number, scope).order_by("pk")[:MOST_PASSAGES]):
            return chapter
    hits = relevant(subject, search(subject, scope, PASSAGES))
    return [hit.passage for hit in hits if strength([hit]) != "weak" or hit is hits[0]]


def passages_cited(conversation: Conversation, scope: Scope) -> list[Passage]:
    """The latest first."""
    citations = Citation.objects.filter(reply__conversation=conversation, end__isnull=False, passage__isnull=False)
    ids = list(dict.fromkeys(citations.order_by("-reply", "pk").values_list("passage", flat=True)[:MOST_PASSAGES]))
    found = scope.passages().select_related("document").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


@transaction.atomic
def quiz_for_lesson(conversation: Conversation, passages: Sequence[Passage]) -> Quiz:
    """It holds the lesson's questions, and starts with none."""
    refresh(Document.objects.filter(pk__in={passage.document_id for passage in passages}))
    topics = _count_topics(passages)
    quiz = Quiz.objects.create(
        user=conversation.user,
        title=_title_for(topics, passages[0].document),
        status=Quiz.Status.READY,
        passage_ids=[passage.pk for passage in passages],
        temporary_chat=conversation if conversation.temporary else None,
    )
    quiz.topics.set(topics)
    return quiz


def _count_topics(passages: Sequence[Passage]) -> Counter[Topic]:
    """How many of the passages each topic holds."""
    by_heading: defaultdict[tuple[int, str], list[Passage]] = defaultdict(list)
    for passage in passages:
        by_heading[passage.document_id, passage.heading].append(passage)
    topics: Counter[Topic] = Counter()
    for under_one_heading in by_heading.values():
        topics[topic_of(under_one_heading[0])] += len(under_one_heading)
    return topics


def _title_for(topics: Counter[Topic], document: Document) -> str:
    """A lesson that is spread over many topics is named after its document."""
    ((main_topic, count),) = topics.most_common(1)
    if 2 * count >= topics.total():
        return main_topic.title
    return (document.title or document.name)[:200]


def _most_needed(conversation: Conversation, scope: Scope) -> list[Passage]:
    if attached := list(Passage.objects.filter(document__in=scope.attachments()).order_by("pk")[:MOST_PASSAGES]):
        return attached
    refresh(scope.documents())
    in_scope = Topic.objects.filter(document__in=scope.documents())
    topic = progress.next_topic(conversation.user, progress.masteries(conversation.user))
    if not (topic and in_scope.filter(pk=topic.pk).exists()):
        topic = in_scope.order_by("document__name", "position").first()
    return list(passages_of(topic)[:MOST_PASSAGES]) if topic else []
