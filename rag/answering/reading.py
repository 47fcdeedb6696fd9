"""Reads a message once. Later steps are handed the result, and do not look at the wording again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from common.languages import language_name
from inference.chat import Cancellation, ChatMessage, ChatModel
from rag.access import Scope
from rag.answering.naming import chapter_named, documents_named, pages_named
from rag.answering.rewriting import rewrite
from rag.classifiers.labels import purpose_of
from rag.classifiers.purpose import Purpose
from text.language import is_english


@dataclass(frozen=True)
class Reading:
    text: str  # as it was typed
    queries: Sequence[str]  # to search for, best first; each stands alone
    purpose: Purpose = "question"
    language: str = ""  # by its English name, or empty if it is not known
    document_ids: Sequence[int] = ()  # those that it names
    pages: Sequence[int] = ()
    chapter: int | None = None
    has_library: bool = True  # there is something to search
    follows_up: bool = False  # it came after other messages, and the model worded its query differently

    @property
    def query(self) -> str:
        return self.queries[0]

    @property
    def asks_something(self) -> bool:
        """It has an answer, unlike small talk, or a request for a summary or a list of documents."""
        return self.purpose in ("question", "fact", "claim")


def read_message(
    text: str,
    scope: Scope,
    model: ChatModel,
    earlier: Sequence[ChatMessage] = (),
    *,
    cancellation: Cancellation | None = None,
    before_rewriting: Callable[[], None] = lambda: None,
) -> Reading:
    """Only a follow-up, or a message that is not in English, costs a call to the model. Raises ModelError."""
    purpose = purpose_of(text)
    english = is_english(text)
    language = "English" if english else language_name(text)
    readable = scope.checked()
    if not (readable and readable.passages().exists()):
        return Reading(text, [text], purpose, language, has_library=False)

    queries = [text]
    if purpose not in ("chat", "listing") and (earlier or not english):
        before_rewriting()
        rewritten = rewrite(text, earlier, model, cancellation or Cancellation())
        language = rewritten.language or language
        # The documents may be in the asker's language, where their own words find most.
        queries = [rewritten.query] if english else [rewritten.query, text]
        if purpose not in ("summary", "claim"):
            purpose = purpose_of(rewritten.query)

    named = documents_named(text, scope) or documents_named(queries[0], scope)
    return Reading(
        text,
        list(dict.fromkeys(named.removed_from(query) for query in queries)),
        purpose,
        language,
        document_ids=named.document_ids,
        pages=pages_named(text) or pages_named(queries[0]),
        chapter=chapter_named(queries[0]),
        follows_up=bool(earlier) and queries[0].casefold() != text.casefold(),
    )
