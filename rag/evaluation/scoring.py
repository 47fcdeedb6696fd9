"""Judges one question's search results and reply, and adds the judgements up."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from rag.answering import Answer
from rag.answering.words import figures, meaningful_terms
from rag.evaluation.questions import Question
from rag.retrieval.hybrid import Hit
from search.terms import terms

PASSAGES = 5
CITATIONS = 3
ENOUGH_WORDS = 0.75


@dataclass(frozen=True)
class Outcome:
    question: Question
    reply: str
    refused: bool
    rank: int | None  # of the first right passage, from 1
    right: bool
    cited: bool
    seconds: float


@dataclass(frozen=True)
class Share:
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count / self.of:.0%} ({self.count}/{self.of})" if self.of else "-"


def holds(text: str, answers: Sequence[str]) -> bool:
    """Whether the text has every number and most words of one answer, in any order and any form."""
    held, stated = set(terms(text)), figures(text)
    for answer in answers:
        wanted = {
            term for term in meaningful_terms(answer) or terms(answer) if not term.isdigit() and not figures(term)
        }
        if (
            (wanted or figures(answer))
            and figures(answer) <= stated
            and len(wanted & held) >= ENOUGH_WORDS * len(wanted)
        ):
            return True
    return False


def judge(question: Question, sources: Collection[int], hits: list[Hit], reply: Answer, seconds: float) -> Outcome:
    """`sources` are the ids of the documents that the question names."""

    def is_right(document_id: int, text: str) -> bool:
        in_source = not question.documents or document_id in sources
        return question.answerable and in_source and (not question.answers or holds(text, question.answers))

    ranks = (rank for rank, hit in enumerate(hits, 1) if is_right(hit.passage.document_id, hit.passage.indexed_text))
    cited = any(is_right(citation.document_id, citation.quote) for citation in reply.citations[:CITATIONS])
    if question.answerable:
        right = not reply.abstained and (holds(reply.content, question.answers) if question.answers else cited)
    else:
        right = reply.abstained
    return Outcome(question, reply.content, reply.abstained, next(ranks, None), right, cited, seconds)


def shares(outcomes: Sequence[Outcome]) -> dict[str, Share]:
    def share(among: Sequence[Outcome], counts: Callable[[Outcome], bool]) -> Share:
        return Share(sum(map(counts, among)), len(among))

    answerable = [one for one in outcomes if one.question.answerable]
    with_answers = [one for one in answerable if one.question.answers]
    answered = [one for one in answerable if (one.right if one.question.answers else not one.refused)]
    return {
        "hit@1": share(answerable, lambda one: one.rank == 1),
        f"hit@{PASSAGES}": share(answerable, lambda one: one.rank is not None),
        "answered right": share(with_answers, lambda one: one.right),
        "cited right": share(answered, lambda one: one.cited),
        "wrongly refused": share(answerable, lambda one: one.refused),
        "rightly refused": share([one for one in outcomes if not one.question.answerable], lambda one: one.refused),
    }
