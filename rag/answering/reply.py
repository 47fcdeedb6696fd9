"""Has the model word a reply, and holds it to the evidence."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from django.utils.translation import gettext

from common.database import release_connection
from common.text import clean_text
from inference.chat import Cancellation, ChatMessage, ChatModel, ChatRequest, Finished, Text, is_large
from rag.answering.markup import MarkerFilter
from rag.answering.open_wording import OpenWording
from rag.answering.prompt import Prompt, build_prompt
from rag.answering.quoting import block_quote
from rag.answering.reading import Reading
from rag.answering.results import Answer, Evidence, ShortAnswer
from rag.answering.strict_wording import StrictWording
from rag.answering.words import meaningful_terms
from rag.excerpts import Excerpt

TEMPERATURE = 0.2
ANOTHER_TEMPERATURE = 0.8  # when the user asks for another reply to the same message

# In the other languages that the built-in model writes.
NOT_FOUND = {
    "French": "Je n’ai pas trouvé de réponse à cela dans les documents.",
    "German": "Dazu habe ich in den Dokumenten keine Antwort gefunden.",
    "Italian": "Non ho trovato una risposta nei documenti.",
    "Portuguese": "Não encontrei uma resposta para isso nos documentos.",
    "Spanish": "No he encontrado una respuesta a eso en los documentos.",
}


def answer(
    reading: Reading,
    evidence: Evidence,
    model: ChatModel,
    *,
    sources_only: bool = False,
    preamble: Sequence[ChatMessage] = (),
    notes: str = "",
    another: bool = False,
    cancellation: Cancellation | None = None,
    has_tools: bool = False,
    shown: list[Excerpt] | None = None,
) -> Iterator[str | Answer]:
    """Yield pieces of text that add up to the reply, then the Answer. Raises ModelError.

    The reply is checked against `shown`. The prompt's excerpts are added to it here, and tools add what they read.
    """
    if sources_only and reading.purpose == "listing" and reading.has_library and not evidence.found:
        content = gettext("These are the documents that this chat can read:")
        yield content
        yield Answer(content)
        return
    if sources_only and not evidence.found and (reading.purpose == "chat" or not has_tools):
        yield from _abstain(reading, evidence)
        return
    prompt = build_prompt(reading, evidence, model, preamble, notes, sources_only)
    if shown is None:
        shown = []
    shown += prompt.shown
    temperature = ANOTHER_TEMPERATURE if another else TEMPERATURE
    stream = _Stream(model, prompt, temperature, cancellation or Cancellation())
    if sources_only:
        yield from _from_sources_only(reading, evidence, stream, shown)
    else:
        yield from _freely(reading, evidence, stream, shown)


class _Stream:
    """The model's text, cleaned. Once it has run out, `reason` says why."""

    def __init__(self, model: ChatModel, prompt: Prompt, temperature: float, cancellation: Cancellation) -> None:
        self.model = model
        self._request = ChatRequest(prompt.messages, prompt.max_tokens, temperature, cancellation=cancellation)
        self.reason = "stop"

    def pieces(self) -> Generator[str, None, None]:
        release_connection()
        with closing(self.model.stream(self._request)) as events:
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


def _freely(reading: Reading, evidence: Evidence, stream: _Stream, shown: list[Excerpt]) -> Iterator[str | Answer]:
    wording = OpenWording(shown, reading, evidence)
    with closing(stream.without_markers(reading.text) if evidence.searches else stream.pieces()) as pieces:
        yield from map(wording.feed, pieces)
    wording.finish(complete=stream.reason == "stop")

    offered = wording.against
    if evidence.found and not wording.cited and reading.purpose not in ("chat", "listing"):
        offered = [*offered, *evidence.nearest]
    yield Answer(
        wording.content,
        [excerpt.cite(end) for excerpt, end in wording.cited],
        unsupported=wording.unsupported,
        contradicted=wording.contradicted,
        unchecked=wording.unchecked,
        abstained=wording.opening == "unknown",
        nearest=[excerpt.cite() for excerpt in dict.fromkeys(offered)],
        from_documents=_from_documents(reading, wording),
        finish_reason=stream.reason,
    )


def _from_documents(reading: Reading, wording: OpenWording) -> bool | None:
    """None where the reply claims nothing, or could not be checked."""
    if wording.cited:
        return True
    if reading.purpose == "listing" or wording.check_failed:
        return None
    if wording.states_facts or wording.unsupported:
        return False
    return None


def _from_sources_only(
    reading: Reading, evidence: Evidence, stream: _Stream, shown: list[Excerpt]
) -> Iterator[str | Answer]:
    wording = StrictWording(shown, reading, evidence)
    with closing(stream.without_markers(reading.text)) as pieces:
        for piece in pieces:
            if checked := wording.feed(piece):
                yield checked
            if wording.ended:
                break
    if checked := wording.finish(complete=stream.reason == "stop"):
        yield checked

    short = evidence.short_answer
    was_cancelled = stream.reason == "cancelled"
    if not wording.content and not was_cancelled:
        quote = _to_quote(evidence, wording)
        if not quote:
            yield from _abstain(reading, evidence)
            return
        key_words = short.words if short else ""
        yield wording.add(block_quote(quote.text, key_words, after=""), quote)
        wording.opening = "statement"
    elif short and not was_cancelled and _leaves_out(wording, short):
        yield wording.add(block_quote(short.sentence.text, short.words, after=wording.content), short.sentence)
    yield Answer(
        wording.content,
        [excerpt.cite(end) for excerpt, end in wording.cited],
        abstained=wording.opening == "denial" and reading.purpose != "claim",
        from_documents=True if wording.cited else None,
        finish_reason=_finish_reason(stream),
    )


def _finish_reason(stream: _Stream) -> str:
    """Only whole, checked sentences are shown, so a small model's reply does not count as cut off at its limit."""
    if stream.reason == "length" and not is_large(stream.model):
        return "stop"
    return stream.reason


def _leaves_out(wording: OpenWording, short: ShortAnswer) -> bool:
    """Whether the reader is sure of an answer that the model has not given."""
    return short.sure and not meaningful_terms(short.words) <= meaningful_terms(wording.content)


def _to_quote(evidence: Evidence, wording: StrictWording) -> Excerpt | None:
    """Where the evidence is good and none of the model's wording passed the check, the document speaks for itself."""
    if evidence.short_answer and evidence.short_answer.sure:
        return evidence.short_answer.sentence
    if wording.ended or evidence.doubted:
        return None
    if evidence.short_answer:
        return evidence.short_answer.sentence
    return next(iter(evidence.nearest), None) if evidence.strength == "convincing" else None


def _abstain(reading: Reading, evidence: Evidence) -> Iterator[str | Answer]:
    if reading.purpose == "chat":
        content = gettext("This chat answers from your documents only. What would you like to know?")
        yield content
        yield Answer(content, abstained=True)
        return
    content = NOT_FOUND.get(reading.language) or gettext("I could not find an answer to that in the documents.")
    yield content
    yield Answer(content, abstained=True, nearest=[one.cite() for one in evidence.nearest], from_documents=False)
