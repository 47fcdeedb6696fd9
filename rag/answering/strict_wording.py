"""The wording of a sources-only reply."""

import re
from collections.abc import Sequence

from rag.answering.open_wording import OpenWording
from rag.answering.reading import Reading
from rag.answering.results import Evidence
from rag.checking.segments import Segment, segments
from rag.excerpts import Excerpt

LONGEST_REMARK = 80  # characters
LONGEST_WORD = 24
_HALF_A_WORD = re.compile(r"(?<=\. )\w{1,24}\Z")
_MAY_END_SEGMENT = re.compile(r"[^\w ,]")


class StrictWording(OpenWording):
    """A sentence is shown once it has been checked, and never if it has no support.

    Where the reader finds no answer in the sources, the reply may only correct the question's premise.
    """

    def __init__(self, shown: Sequence[Excerpt], reading: Reading, evidence: Evidence) -> None:
        super().__init__(shown, reading, evidence)
        self._only_denial = evidence.doubted
        self.ended = False  # nothing more of the model's is wanted
        self._written = ""
        self._judged = 0  # how far into the written text
        self._waiting = ""  # headings, lead-ins and remarks such as "No.", which need something to introduce
        self._gap = ""  # the break before a dropped sentence, which the next one inherits
        self._seen: set[str] = set()

    def feed(self, piece: str) -> str:
        self._written += piece
        new_from = max(self._judged, len(self._written) - len(piece) - LONGEST_WORD)
        if not _MAY_END_SEGMENT.search(self._written, new_from):
            return ""
        # Whether a full stop ends a sentence can depend on the whole of the next word, as in "am 8. Februar".
        return self._judge(segments(_HALF_A_WORD.sub("", self._written))[:-1])

    def finish(self, complete: bool) -> str:
        written = segments(self._written)
        return self._judge(written if complete else written[:-1])

    def _judge(self, ended: list[Segment]) -> str:
        shown = len(self.content)
        for segment in ended:
            if segment.start >= self._judged and not self.ended:
                self._judge_one(segment)
        return self.content[shown:]

    def _judge_one(self, segment: Segment) -> None:
        text = self._written[segment.start : segment.end]
        gap = self._gap_before(segment)
        self._judged = segment.end
        if segment.kind == "frame":
            if _is_harmless(text):
                if text.startswith("#"):
                    self._waiting = ""
                self._waiting += gap + text
            return
        stance = self._stance(text)
        self.ended = self.opening == "unknown" or (self._only_denial and self.opening != "denial")
        if self.ended or stance == "unknown":
            self._gap = gap
            return
        check = self._checker.check(text, self._written[: segment.start])
        if check.verdict == "unchecked" and not self._seen and _is_harmless(text):
            self._waiting += gap + text
        elif check.verdict == "supported" and text not in self._seen:  # a small model repeats itself
            addition = self._waiting + gap + text
            self._waiting = ""
            self.add(addition if self.content else addition.lstrip())
            self._cite(check.excerpts, segment, text, len(self.content))
        else:
            self._gap = gap
        self._seen.add(text)

    def _gap_before(self, segment: Segment) -> str:
        gap = self._written[self._judged : segment.start]
        inherited = self._gap
        self._gap = ""
        if "\n" not in gap:
            return inherited or gap
        return "\n" + gap if "\n\n" in inherited and "\n\n" not in gap else gap


def _is_harmless(text: str) -> bool:
    """Whether words that were not checked may stand before a sentence that was."""
    return len(text) <= LONGEST_REMARK and not any(map(str.isdigit, text))
