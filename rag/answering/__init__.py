"""Answers that can be checked: code decides whether there is evidence, and ties each sentence to its source."""

from rag.answering.correcting import Corrections
from rag.answering.gathering import gather
from rag.answering.reply import answer
from rag.answering.results import Answer, Evidence

__all__ = ["Answer", "Corrections", "Evidence", "answer", "gather"]
