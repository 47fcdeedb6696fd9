"""Has the model word a reply, and holds it to the evidence."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from django.utils.translation import gettext

from common.database import release_connection
from common.text import clean_text
from inference.chat import Cancellation, ChatMessage, ChatModel, ChatRequest, Finished, Text, is_large
from rag.answering.drafts import CheckedDraft, Draft
from rag.answering.grounding import Grounds, disclaims
from rag.answering.markup import MarkerFilter
from rag.answering.prompt import Prompt, evidence_prompt, plain_prompt
from rag.answering.quoting import block_quote
from rag.answering.results import Answer, Evidence
from rag.answering.words import content_terms
from rag.excerpts import Excerpt
from search.language import ENGLISH, language_of

QUOTED_INSTEAD = {"fact": 1, "explanation": 3, "summary": 5}


def answer(
    question: str,
    evidence: Evidence,
    model: ChatModel,
    *,
    sources_only: bool = False,
    preamble: Sequence[ChatMessage] = (),
    notes: str = "",
    cancellation: Cancellation | None = None,
    shown: list[Excerpt] | None = None,
) -> Iterator[str | Answer]:
    """Yield pieces of text that add up to the reply, then the Answer. Raises ModelError.

    For a model with tools, `shown` is the list to which they add whatever else it reads.
    """
    cancellation = cancellation or Cancellation()
    if evidence.found or (shown is not None and (evidence.searched or not sources_only)):
        if evidence.found or sources_only:
            prompt = evidence_prompt(question, evidence, model, preamble, notes, sources_only)
        else:
            prompt = plain_prompt(question, model, preamble, notes)
        if shown is not None:
            shown += prompt.shown
            prompt = replace(prompt, shown=shown)
        yield from _from_documents(question, evidence, model, prompt, sources_only, cancellation)
    elif not sources_only:
        yield from _from_knowledge(
            question, evidence, model, plain_prompt(question, model, preamble, notes), cancellation
        )
    elif evidence.searched:
        yield from _abstain(evidence.nearest)
    else:
        yield (invitation := gettext("This chat answers from your documents only. What would you like to know?"))
        yield Answer(invitation)


class _Stream:
    """The model's text, cleaned. Once it has run out, `reason` says why."""

    def __init__(self, model: ChatModel, prompt: Prompt, cancellation: Cancellation) -> None:
        self._model = model
        self._request = ChatRequest(prompt.messages, prompt.max_tokens, cancellation=cancellation)
        self.reason = "stop"

    def pieces(self) -> Generator[str, None, None]:
        release_connection()
        with closing(self._model.stream(self._request)) as events:
            for event in events:
                if isinstance(event, Text) and (piece := clean_text(event.text)):
                    yield piece
                elif isinstance(event, Finished):
                    self.reason = event.reason

    def without_markers(self, question: str) -> Generator[str, None, None]:
        markers = MarkerFilter(question)
        with closing(self.pieces()) as pieces:
            yield from filter(None, map(markers.feed, pieces))
        if rest := markers.finish():
            yield rest


def _from_knowledge(
    question: str, evidence: Evidence, model: ChatModel, prompt: Prompt, cancellation: Cancellation
) -> Iterator[str | Answer]:
    stream, written = _Stream(model, prompt, cancellation), []
    with closing(stream.without_markers(question) if evidence.searched else stream.pieces()) as pieces:
        for piece in pieces:
            written.append(piece)
            yield piece
    content = "".join(written)
    yield Answer(
        content,
        abstained=disclaims(re.split(r"[.!?\n]", content[:300])[0]),
        nearest=[excerpt.cite() for excerpt in evidence.nearest],
        from_documents=False if evidence.searched else None,
        finish_reason=stream.reason,
    )


def _from_documents(
    question: str, evidence: Evidence, model: ChatModel, prompt: Prompt, sources_only: bool, cancellation: Cancellation
) -> Iterator[str | Answer]:
    stream = _Stream(model, prompt, cancellation)
    draft = (CheckedDraft if sources_only else Draft)(Grounds(question, prompt.shown))
    with closing(stream.without_markers(question)) as pieces:
        for piece in pieces:
            if shown := draft.feed(piece):
                yield shown
            if draft.gave_up:
                break
    if shown := draft.finish(complete=stream.reason == "stop"):
        yield shown

    stopped = stream.reason == "cancelled"
    if evidence.excerpts and not is_large(model) and language_of(evidence.excerpts[0].passage) != ENGLISH:
        draft.gave_up = False  # a small model is no judge of a language that it hardly reads
    if not stopped and not draft.gave_up:
        for excerpt in _to_quote(evidence, draft, sources_only or not is_large(model)):
            yield draft.add(block_quote(excerpt.text, evidence.key_words, after=draft.content), excerpt)
    if sources_only and not draft.content and not stopped:
        yield from _abstain(evidence.nearest)
        return
    yield Answer(
        draft.content,
        draft.citations([*evidence.excerpts, *evidence.attached]),
        draft.unsupported if prompt.shown else [],
        abstained=draft.gave_up,
        nearest=[] if draft.cited else [excerpt.cite() for excerpt in evidence.nearest],
        from_documents=bool(draft.cited)
        if draft.cited or ((evidence.excerpts or (evidence.searched and not evidence.attached)) and not stopped)
        else None,
        finish_reason="stop" if sources_only and stream.reason == "length" and not is_large(model) else stream.reason,
    )


def _to_quote(evidence: Evidence, draft: Draft, quote_on_failure: bool) -> Sequence[Excerpt]:
    """Where the evidence is good and the model's wording has failed, the document speaks for itself."""
    if evidence.key_words and not content_terms(evidence.key_words) <= content_terms(draft.content):
        return evidence.excerpts[:1]
    if draft.cited or not (quote_on_failure or evidence.key_words):
        return ()
    best = evidence.excerpts[: QUOTED_INSTEAD[evidence.purpose]]
    return sorted(best, key=lambda excerpt: (excerpt.document_id, excerpt.place))


def _abstain(nearest: Sequence[Excerpt]) -> Iterator[str | Answer]:
    yield (content := gettext("I could not find an answer to that in the documents."))
    yield Answer(content, abstained=True, nearest=[excerpt.cite() for excerpt in nearest], from_documents=False)
