"""What gathering and answering hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from rag.excerpts import Citation, Excerpt

if TYPE_CHECKING:
    from rag.retrieval.hybrid import Hit

Strength = Literal["weak", "fair", "convincing"]
Span = tuple[int, int]  # of a reply's content


class RecordedHit(NamedTuple):
    """The ledger stores it as a JSON array, so the fields must keep their order."""

    document_id: int
    page: int | None
    score: float
    logit: float | None  # the reranker's
    passage_id: int


@dataclass(frozen=True)
class Search:
    query: str
    hits: Sequence[RecordedHit] = ()
    correction: str = ""  # the kind of second search, or "tool", or "whole" for a file or page that was read instead

    @classmethod
    def of(cls, query: str, hits: Sequence["Hit"], correction: str = "") -> "Search":
        recorded = [
            RecordedHit(hit.passage.document_id, hit.passage.page, hit.score, hit.rerank, hit.passage.pk)
            for hit in hits
        ]
        return cls(query, recorded, correction)


@dataclass(frozen=True)
class ShortAnswer:
    """The few words that answer a question of fact, as far as the reader model can tell."""

    words: str
    sentence: Excerpt
    sure: bool


@dataclass(frozen=True)
class Evidence:
    passages: Sequence[Sequence[Excerpt]] = ()  # each as its sentences; best first, so that any budget takes the start
    nearest: Sequence[Excerpt] = ()  # the best sentence of each of the first few, relevant or not
    searches: Sequence[Search] = ()
    broad: bool = False  # a whole document or page is meant, so the model should read more than usual
    strength: Strength = "fair"  # of the best passage, by the reranker
    disagreement: str = ""  # for the prompt, where two documents answer differently
    short_answer: ShortAnswer | None = None
    doubted: bool = False  # the reader finds no answer in the passages

    @property
    def found(self) -> bool:
        return bool(self.passages)

    @property
    def excerpts(self) -> list[Excerpt]:
        return [excerpt for passage in self.passages for excerpt in passage]


@dataclass(frozen=True)
class Answer:
    content: str
    citations: list[Citation] = field(default_factory=list)  # best first
    unsupported: list[Span] = field(default_factory=list)  # the contradicted ones are among these
    contradicted: list[Span] = field(default_factory=list)
    unchecked: list[Span] = field(default_factory=list)
    abstained: bool = False
    nearest: list[Citation] = field(default_factory=list)
    from_documents: bool | None = None  # None for small talk, and where the reply could not be checked
    finish_reason: str = "stop"
