"""Asks the reader model whether the passages answer a question of fact, and in which words."""

import logging
from dataclasses import replace

from common.database import release_connection
from inference.errors import ModelError
from rag.answering.reading import Reading
from rag.answering.results import Evidence, ShortAnswer
from search.encoders import reader
from text.language import is_english

logger = logging.getLogger(__name__)

PASSAGES_READ = 3
SURE, NO_ANSWER, NO_EXPLANATION = 3.0, -7.0, -13.0  # log-odds
HEAD_START = 2.0  # of each passage over the next


def with_short_answer(reading: Reading, evidence: Evidence, *, sources_only: bool) -> Evidence:
    """Unchanged where there is no reader, or it cannot read the language."""
    is_fact = reading.purpose == "fact"
    # An explanation has no short answer, but a chat that must abstain can still use the reader's strongest doubts.
    is_vetted = reading.purpose == "question" and sources_only and evidence.strength != "weak"
    passages = evidence.passages[:PASSAGES_READ]
    if not (is_fact or is_vetted) or not passages or evidence.broad or evidence.disagreement:
        return evidence
    question = reading.query
    if not is_english(question) or not is_english(passages[0][0].passage):
        return evidence
    release_connection()
    found = []
    for place, sentences in enumerate(passages):
        try:
            (span,) = reader().read(question, [sentences[0].passage])
        except ModelError as error:
            logger.info("Answering without the reader: %s", error)
            return evidence
        found.append((span.score - HEAD_START * place, span, sentences))
        if span.score > SURE:
            break
    if max(span.score for _rank, span, _sentences in found) < (NO_ANSWER if is_fact else NO_EXPLANATION):
        return replace(evidence, doubted=True)
    if not is_fact:
        return evidence
    _rank, span, sentences = max(found, key=lambda one: one[0])
    for sentence in sentences:
        end = sentence.start + len(sentence.text)
        if sentence.start <= span.start + 1 < end:
            words = sentence.passage[span.start : min(span.end, end)].strip()
            return replace(evidence, short_answer=ShortAnswer(words, sentence, sure=span.score > SURE))
    return evidence
