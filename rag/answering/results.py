"""What gathering and answering hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from rag.retrieval import Hit

Purpose = Literal["fact", "explanation", "summary"]


@dataclass(frozen=True)
class Citation:
    document_id: int
    passage_id: int
    page: int | None
    quote: str
    end: int = 0  # the offset in the reply after which the marker goes


@dataclass(frozen=True)
class Excerpt:
    """One sentence of a document, in its own words."""

    document_id: int
    passage_id: int
    page: int | None
    text: str
    place: tuple[int, int] = (0, 0)  # the passage's position in the document, and the sentence's in the passage
    start: int = 0  # in the passage
    title: str = ""
    heading: str = ""
    table_header: str = ""  # if it is a row
    gap: str = "\n"  # the white space before it
    passage: str = field(default="", repr=False)  # the text around it

    def cite(self, end: int = 0) -> Citation:
        return Citation(self.document_id, self.passage_id, self.page, self.text, end)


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
