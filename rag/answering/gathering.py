"""Decides what a message needs from the library, and fetches it."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from common.database import one_row
from inference.chat import ChatMessage
from rag.access import Scope
from rag.answering import intent
from rag.answering.correcting import Corrections
from rag.answering.finding import find
from rag.answering.overview import overview, passages_named
from rag.answering.results import Evidence
from rag.models import Passage
from rag.retrieval import Method

SHORT_ATTACHMENT = 50  # passages; the prompt's budget decides whether that many go whole
MOST_SUMMARISED = 8  # documents that a bare "summarise this" may mean


def gather(
    question: str,
    scope: Scope,
    earlier: Sequence[ChatMessage] = (),
    *,
    sources_only: bool = False,
    method: Method = "reranked",
    corrections: Corrections | None = None,
) -> Evidence:
    if intent.is_small_talk(question):
        return Evidence()
    points_at_attachment = bool(scope.attachment_ids) and intent.points_at_document(question)
    if intent.is_about_oneself(question) and not sources_only and not points_at_attachment:
        return Evidence()
    if (
        not one_row("SELECT 1 FROM rag_passage LIMIT 1")
        or not (shelves := scope.shelves())
        or not shelves.passages().exists()
    ):
        return Evidence(searched=sources_only)

    attachments = Passage.objects.filter(document__in=shelves.attachment_ids)
    context = intent.context_of(question, earlier)
    if (summarised := _to_summarise(question, context, scope, attachments)) is not None:
        return Evidence(searched=True, purpose="summary", excerpts=overview(summarised))

    evidence = _search(intent.own_words(question), context, scope, sources_only, method)
    if corrections and (sources_only or intent.seeks_knowledge(question)):
        evidence = corrections.improve(evidence, intent.own_words(question), scope, strict=sources_only, method=method)
    if shelves.attachment_ids:
        wanted = evidence.found or not sources_only
        if points_at_attachment or (wanted and attachments.count() <= SHORT_ATTACHMENT):
            evidence = replace(evidence, attached=overview(attachments))
    if not (evidence.found or sources_only or intent.seeks_knowledge(question)):
        return Evidence(searches=evidence.searches)
    return evidence


def _search(question: str, context: str, scope: Scope, strict: bool, method: Method) -> Evidence:
    """A follow-up is tried with its context first, and another short question only if it finds nothing alone."""
    if not context or not intent.is_short(question):
        contexts = [""]
    elif intent.names_no_subject(question):
        contexts = [context]
    else:
        contexts = [context, ""] if intent.is_follow_up(question) else ["", context]
    misses: list[Evidence] = []
    for one in contexts:
        if (evidence := find(question, scope, context=one, strict=strict, method=method)).found:
            return replace(evidence, searches=[*(one for miss in misses for one in miss.searches), *evidence.searches])
        misses.append(evidence)
    return replace(misses[0], searches=[one for miss in misses for one in miss.searches])


def _to_summarise(
    question: str, context: str, scope: Scope, attachments: QuerySet[Passage]
) -> QuerySet[Passage] | None:
    if (subject := intent.summary_subject(question)) is None:
        return None
    if subject:
        return passages_named(subject, scope)
    if attachments.exists():
        return attachments
    if context:
        if discussed := find(context, scope, strict=False, method="reranked").excerpts:
            return Passage.objects.filter(document=discussed[0].document_id)
        if not intent.names_a_document(question):
            return None  # it is the conversation that is meant
    return scope.passages() if scope.documents().count() <= MOST_SUMMARISED else None
