"""Answers that can be checked: read the message, search, let the model answer, and tie each sentence to its source."""

from rag.answering.correcting import Corrections
from rag.answering.gathering import gather, glance
from rag.answering.reading import Reading, read_message
from rag.answering.reply import answer
from rag.answering.results import Answer, Evidence

__all__ = ["Answer", "Corrections", "Evidence", "Reading", "answer", "gather", "glance", "read_message"]
