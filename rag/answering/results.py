"""What gathering and answering hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from rag.excerpts import Citation, Excerpt

if TYPE_CHECKING:
    from rag.retrieval import Hit

Purpose = Literal["fact", "explanation", "summary"]


@dataclass(frozen=True)
class Search:
    query: str
    hits: Sequence[tuple[int, int | None, float, float | None, int]] = ()  # document, page, score, logit and passage
    correction: str = ""  # the kind, if an earlier search found too little

    @classmethod
    def of(cls, query: str, hits: Sequence["Hit"], correction: str = "") -> "Search":
        found = [(hit.passage.document_id, hit.passage.page, hit.score, hit.rerank, hit.passage.pk) for hit in hits]
        return cls(query, found, correction)


@dataclass(frozen=True)
class Evidence:
    searched: bool = False  # the message was a question for the library
    purpose: Purpose = "fact"
    excerpts: Sequence[Excerpt] = ()  # most useful first, so that any budget takes the start
    attached: Sequence[Excerpt] = ()  # the chat's short attachments, whole
    nearest: Sequence[Excerpt] = ()  # offered when nothing answers
    key_words: str = ""  # the words of the first excerpt that answer, as far as the reader can tell
    searches: Sequence[Search] = ()
    sure: bool = False  # of the key words

    @property
    def found(self) -> bool:
        return bool(self.excerpts or self.attached)


@dataclass(frozen=True)
class Answer:
    content: str
    citations: list[Citation] = field(default_factory=list)  # best first
    unsupported: list[tuple[int, int]] = field(default_factory=list)  # spans of content
    abstained: bool = False
    nearest: list[Citation] = field(default_factory=list)
    from_documents: bool | None = None  # None when the library was not consulted
    finish_reason: str = "stop"
