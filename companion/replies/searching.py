"""The library's part in one turn: reading the message, finding passages, and showing them while the reply waits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from django.conf import settings
from django.utils.translation import gettext as _

from companion.chat.drafts import Draft
from companion.chat.models import Message
from companion.replies.outcome import save_found
from inference.chat import Cancellation, ChatMessage, ChatModel, is_large
from rag.access import Scope
from rag.answering import Corrections, Evidence, Reading, gather, glance, read_message
from rag.answering.short_answers import with_short_answer
from rag.excerpts import Excerpt
from rag.models import Document
from rag.retrieval.hybrid import Method

LONGEST_QUERY_SHOWN = 120


class Searching:
    def __init__(self, draft: Draft, question: Message, scope: Scope, model: ChatModel) -> None:
        self._draft = draft
        self._question = question
        self._scope = scope
        self._model = model
        self._sources_only = draft.reply.conversation.sources_only
        self._shown: Sequence[Excerpt] = []

    def read(self, earlier: list[ChatMessage], cancellation: Cancellation) -> Reading:
        text = self._question.content

        def show_a_first_search() -> None:
            self._show(glance(text, self._scope, earlier))

        self._draft.step = _("Searching your documents…")
        reading = read_message(
            text, self._scope, self._model, earlier, cancellation=cancellation, before_rewriting=show_a_first_search
        )
        picked_from_library = any(document.collection_id for document in self._sent_with_message)
        if picked_from_library:
            return replace(reading, document_ids=[document.pk for document in self._sent_with_message])
        return reading

    def gather(self, reading: Reading, *, many_are_waiting: bool) -> Evidence:
        """In a crowd, a large model gets its passages without the reranker or the reader, and finds the answer itself.

        A chat that must abstain always needs their doubts.
        """
        if many_are_waiting and is_large(self._model) and not self._sources_only:
            return self._search(reading, "hybrid")
        evidence = self._search(reading, "reranked")
        self._show(evidence.nearest if evidence.found else [])
        return with_short_answer(reading, evidence, sources_only=self._sources_only)

    def _search(self, reading: Reading, method: Method) -> Evidence:
        corrections = Corrections(settings.LIBRARY_CORRECTIONS, self._model, self._show_query)
        sent = [document.pk for document in self._sent_with_message]
        return gather(reading, self._scope, method=method, corrections=corrections, just_attached=sent)

    @cached_property
    def _sent_with_message(self) -> list[Document]:
        if not self._scope.attachment_ids:
            return []
        return list(self._question.attachments.only("collection"))

    def _show_query(self, query: str) -> None:
        self._draft.step = _("Searching again, for “%(query)s”…") % {"query": query[:LONGEST_QUERY_SHOWN]}

    def _show(self, excerpts: Sequence[Excerpt]) -> None:
        if excerpts != self._shown:
            self._shown = excerpts
            save_found(self._draft.reply, excerpts)
