"""The sentences of a document that are worth a question.

A small model that is told to ask "why" of any paragraph makes a reason up. So a classifier first finds the sentences
that give a reason, a mechanism, an effect, a contrast or a definition.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from companion.tutor.models import Question
from companion.tutor.questions import roles
from rag.classifiers.labels import scores_of
from rag.content import blocks_of
from rag.excerpts import Excerpt, excerpts_of
from rag.models import HEADING_JOINT, Passage
from search.terms import content_terms

SENTENCES_BEFORE = 2
LEAST_TERMS = 4
SURE_OF_REASONING = 0.42  # the classifier's score
FOR_A_KEY_TERM, AGAINST_APPARATUS = 0.1, 0.6  # beside the classifier's score


@dataclass(frozen=True)
class Idea:
    passage: Passage
    sentence: Excerpt
    before: Sequence[Excerpt]  # to tell what its pronouns mean
    sort: str
    promise: float

    @property
    def heading(self) -> str:
        return self.passage.heading.rpartition(HEADING_JOINT)[2]

    @property
    def excerpts(self) -> list[Excerpt]:
        return [*self.before, self.sentence]


def ideas_in(passage: Passage) -> Iterator[Idea]:
    key_terms = [term.casefold() for term in passage.document.key_terms]
    for block in blocks_of(excerpts_of(passage)):
        for place, sentence in enumerate(block.excerpts):
            if len(set(content_terms(sentence.text))) < LEAST_TERMS or sentence.text.endswith("?"):
                continue
            sort, promise = _role(sentence.text)
            if any(term in sentence.text.casefold() for term in key_terms):
                promise += FOR_A_KEY_TERM
            if not block.teaches:
                promise -= AGAINST_APPARATUS
            yield Idea(passage, sentence, block.excerpts[max(place - SENTENCES_BEFORE, 0) : place], sort, promise)


@lru_cache(4096)  # a quiz looks at the same sentences for each of its questions
def _role(sentence: str) -> tuple[str, float]:
    scores = scores_of(roles.classifier, sentence)
    best = max(scores, key=lambda sort: scores[sort])
    if scores[best] < SURE_OF_REASONING:  # a plain question on it is safe, where "why" might have no answer
        best = Question.Sort.CHOICE
    return best, scores[best]
