"""A reply in the making: takes the model's text piece by piece, and gives back what may be shown."""

import re

from rag.answering.grounding import Grounds, disclaims
from rag.answering.words import content_terms
from rag.checking.segments import Segment, segments
from rag.excerpts import Citation, Excerpt

_MAY_END_SEGMENT = re.compile(r"[^\w ,]")


class Draft:
    """For an ordinary chat. Everything is shown at once, and what has no support is marked at the end."""

    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds
        self.content = ""
        self.cited: list[tuple[Excerpt, int]] = []
        self.unsupported: list[tuple[int, int]] = []
        self.gave_up = False  # the model began by saying that the documents do not answer

    def feed(self, piece: str) -> str:
        return self.add(piece)

    def finish(self, complete: bool) -> str:
        for number, segment in enumerate(segments(self.content)):
            text = self.content[segment.start : segment.end]
            support = self._grounds.support(text)
            if _is_disclaimer(text, support):
                self.gave_up |= number == 0
            elif segment.kind == "frame" and self._grounds.claims_nothing(text):
                continue
            elif support:
                self.cited += [(excerpt, _marker_offset(segment, text, segment.end)) for excerpt in support]
            elif not _only_converses(text):
                self.unsupported.append((segment.start, segment.end))
        return ""

    def add(self, text: str, source: Excerpt | None = None) -> str:
        self.content += text
        if source:
            self.cited.append((source, len(self.content)))
        return text

    def citations(self, ranking: list[Excerpt]) -> list[Citation]:
        rank = {excerpt: place for place, excerpt in reversed(list(enumerate(ranking)))}
        return [excerpt.cite(end) for excerpt, end in sorted(self.cited, key=lambda pair: rank.get(pair[0], len(rank)))]


class CheckedDraft(Draft):
    """For a sources-only chat. A sentence is shown once it has been checked, and never if it has no support."""

    def __init__(self, grounds: Grounds) -> None:
        super().__init__(grounds)
        self._written = ""
        self._judged = 0  # how far into the written text
        self._frames = ""  # headings and lead-ins, waiting for something to introduce
        self._gap = ""  # the break before a dropped sentence, which the next one inherits
        self._seen: set[str] = set()

    def feed(self, piece: str) -> str:
        self._written += piece
        if not _MAY_END_SEGMENT.search(self._written, max(self._judged, len(self._written) - len(piece) - 8)):
            return ""
        return self._judge(segments(self._written)[:-1])

    def finish(self, complete: bool) -> str:
        return self._judge(segments(self._written)[: None if complete else -1])

    def _judge(self, ended: list[Segment]) -> str:
        shown = len(self.content)
        for segment in ended:
            if segment.start >= self._judged and not self.gave_up:
                self._judge_one(segment)
        return self.content[shown:]

    def _judge_one(self, segment: Segment) -> None:
        text, gap = self._written[segment.start : segment.end], self._written[self._judged : segment.start]
        self._judged = segment.end
        if "\n" not in gap:
            gap = self._gap or gap
        elif "\n\n" in self._gap and "\n\n" not in gap:
            gap = "\n" + gap
        self._gap = ""
        support = self._grounds.support(text)
        if _is_disclaimer(text, support):
            self.gave_up, support = not self.content, []
        elif segment.kind == "frame" and self._grounds.claims_nothing(text):
            self._frames = ("" if text.startswith("#") else self._frames) + gap + text
            return
        if not support or text in self._seen:  # a small model repeats itself
            self._gap = gap
            return
        self._seen.add(text)
        addition, self._frames = self._frames + gap + text, ""
        self.add(addition if self.content else addition.lstrip())
        self.cited += [(excerpt, _marker_offset(segment, text, len(self.content))) for excerpt in support]


def _is_disclaimer(text: str, support: list[Excerpt]) -> bool:
    return disclaims(text) and not any(disclaims(excerpt.text) for excerpt in support)


def _only_converses(text: str) -> bool:
    """ "Sure!" and "Shall I go on?" state nothing. "Yes." does."""
    return text.endswith(("?", "？")) or (text.endswith("!") and len(content_terms(text)) <= 2)


def _marker_offset(segment: Segment, text: str, end: int) -> int:
    """In a table, the marker goes inside the last cell."""
    return end - (len(text) - len(text.rstrip("| "))) if segment.kind == "row" else end
