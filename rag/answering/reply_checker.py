"""Puts a reply's sentences to the check, allowing for how a reply speaks of its sources."""

import re
from collections.abc import Sequence

from rag.answering.reading import Reading
from rag.answering.results import Evidence
from rag.checking import Check, Checker
from rag.excerpts import Excerpt

# Closeness in meaning. From loosely related passages, the entailment model accepts whatever it knows to be true.
LEAST_CLOSENESS = 0.45


class ReplyChecker:
    def __init__(self, shown: Sequence[Excerpt], reading: Reading, evidence: Evidence) -> None:
        self._shown = shown
        self._least_closeness = 0 if evidence.strength == "convincing" else LEAST_CLOSENESS
        question = "\n".join(dict.fromkeys([reading.text, reading.query]))
        self._checkers = [Checker(shown, question)]
        if evidence.disagreement:
            # Each document would contradict what the reply rightly reports of the other.
            self._checkers = [Checker(own, f"{question}\n{own[0].name}") for own in _by_document(shown)]

    def check(self, sentence: str, before: str) -> Check:
        claim, checks = self._without_sources(sentence), []
        for checker in self._checkers:
            check = checker.check(claim, before)
            if check.verdict == "supported":
                return check if check.closeness >= self._least_closeness else Check("unsupported")
            checks.append(check)
        return min(checks, key=lambda check: (check.verdict == "contradicted", -check.closeness))

    def _without_sources(self, text: str) -> str:
        """No passage says which file or page it is, so a sentence that names them would never be entailed."""
        for name in dict.fromkeys(excerpt.name for excerpt in self._shown if excerpt.name):
            text = text.replace(f" ({name})", "").replace(name, "the document")
        for page in dict.fromkeys(excerpt.page for excerpt in self._shown if excerpt.page):
            text = re.sub(rf"\b[Pp]age {page}\b", "the page", text)
        return text


def _by_document(excerpts: Sequence[Excerpt]) -> list[list[Excerpt]]:
    groups: dict[int, list[Excerpt]] = {}
    for excerpt in excerpts:
        groups.setdefault(excerpt.document_id, []).append(excerpt)
    return list(groups.values())
