"""The wording of an ordinary reply: takes the model's text piece by piece, and gives back what may be shown."""

from collections.abc import Sequence
from dataclasses import replace

from rag.answering.reading import Reading
from rag.answering.reply_checker import ReplyChecker
from rag.answering.results import Evidence, Span
from rag.checking import Check
from rag.checking.segments import Segment, segments
from rag.classifiers.labels import stance_of
from rag.classifiers.stance import Stance
from rag.excerpts import Excerpt

MOST_CHECKED = 40  # sentences of one reply, since each takes up to a second
MOST_SKIMMED = 6  # of a reply with no passages, to tell small talk from general knowledge
# Closeness in meaning between a sentence and its nearest source.
DRAWN_FROM = 0.58
DRAWN_FROM_WEAK_EVIDENCE = 0.7
SURELY_CONTRADICTED = 0.75


class OpenWording:
    """For an ordinary chat. Everything is shown at once, and checked at the end.

    A tutor's explanation often goes a step beyond its source, and so is not entailed. Such a sentence stays
    marked as unsupported, but if it is close enough to a source, it still leads to the words that it was drawn from.
    """

    def __init__(self, shown: Sequence[Excerpt], reading: Reading, evidence: Evidence) -> None:
        self._shown = shown
        self._checker = ReplyChecker(shown, reading, evidence)
        is_weak = evidence.strength == "weak" or evidence.doubted or reading.purpose == "chat"
        self._drawn_from = DRAWN_FROM_WEAK_EVIDENCE if is_weak else DRAWN_FROM
        self.content = ""
        self.cited: list[tuple[Excerpt, int]] = []  # each with the place of its marker
        self.unsupported: list[Span] = []
        self.contradicted: list[Span] = []
        self.unchecked: list[Span] = []
        self.against: list[Excerpt] = []  # what contradicts the reply
        self.opening: Stance | None = None  # of the first sentence
        self.states_facts = False
        self.check_failed = False  # the model was away, or cannot read the language

    def feed(self, piece: str) -> str:
        return self.add(piece)

    def finish(self, complete: bool) -> str:
        claims = [segment for segment in segments(self.content) if segment.kind != "frame"]
        if not self._shown:
            for segment in claims[:MOST_SKIMMED]:
                self._stance(self.content[segment.start : segment.end])
            return ""
        checked = []
        for segment in claims[:MOST_CHECKED]:
            text = self.content[segment.start : segment.end]
            stance = self._stance(text)
            if stance != "unknown":
                checked.append((segment, stance, self._checker.check(text, self.content[: segment.start])))
        has_support = any(check.verdict == "supported" for _segment, _stance, check in checked)
        for segment, stance, check in checked:
            if check.verdict == "unsupported" and stance == "remark" and not check.nearest:
                check = Check("unchecked")
            elif check.verdict == "contradicted" and not _is_sure_contradiction(check, stance, has_support):
                check = replace(check, verdict="unsupported", excerpts=())
            elif check.verdict == "supported" and self._is_chance_support(check):
                check = Check("unsupported")
            self._mark(segment, check)
        self.unchecked += [(segment.start, segment.end) for segment in claims[MOST_CHECKED:]]
        return ""

    def _is_chance_support(self, check: Check) -> bool:
        """In a reply that has so far come from the model alone, a commonplace may be entailed by a far-off sentence."""
        has_no_source_yet = bool(self.unsupported) and not self.cited
        return has_no_source_yet and check.closeness < self._drawn_from

    def _mark(self, segment: Segment, check: Check) -> None:
        text = self.content[segment.start : segment.end]
        span = (segment.start, segment.end)
        if check.verdict == "supported":
            self._cite(check.excerpts, segment, text, segment.end)
        elif check.verdict == "unchecked":
            self.unchecked.append(span)
            self.check_failed = self.check_failed or bool(check.problem or check.nearest)
        elif check.verdict == "contradicted":
            self.unsupported.append(span)
            self.contradicted.append(span)
            self.against += check.excerpts
        else:
            self.unsupported.append(span)
            if check.nearest and self.opening != "unknown" and check.closeness >= self._drawn_from:
                self._cite([check.nearest], segment, text, segment.end)

    def add(self, text: str, source: Excerpt | None = None) -> str:
        self.content += text
        if source:
            self.cited.append((source, len(self.content)))
        return text

    def _stance(self, text: str) -> Stance:
        stance = stance_of(text)
        self.opening = self.opening or stance
        self.states_facts = self.states_facts or stance in ("statement", "denial")
        return stance

    def _cite(self, excerpts: Sequence[Excerpt], segment: Segment, text: str, end: int) -> None:
        if segment.kind == "row":  # the marker goes inside the last cell
            end -= len(text) - len(text.rstrip("| "))
        self.cited += [(excerpt, end) for excerpt in excerpts]


def _is_sure_contradiction(check: Check, stance: Stance, has_support: bool) -> bool:
    """The entailment model takes a "not" about anything nearby for a contradiction. Code compares a table's rows."""
    if check.excerpts[0].table_header:
        return True
    if len(check.excerpts) > 1:  # given several sentences, it pairs the subject of one with the rest of another
        return False
    if stance == "denial" and has_support:
        return False
    return check.closeness >= SURELY_CONTRADICTED
