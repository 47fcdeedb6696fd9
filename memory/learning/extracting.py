"""Reads one message, and proposes what to remember of it. It calls no model, so it cannot invent anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from memory.clauses import GAP
from memory.learning.answers import answered, question_in
from memory.learning.asides import completed, in_passing
from memory.learning.clauses import REQUEST, Clause, clauses
from memory.learning.dates import with_dates_in_any_language
from memory.learning.framing import HIDDEN, asks_for_text, own_voice, sentence_spans
from memory.learning.instructions import instruction, is_for_good
from memory.learning.languages import self_statements
from memory.learning.lasting import is_lasting
from memory.learning.orders import is_bare_order
from memory.learning.proposals import Proposal, dated_proposal, proposal_from
from memory.learning.statements import statement
from memory.learning.words import BEINGS, PETS, pattern, spelled_out
from memory.models import Memory

LONGEST_READ = 3000  # characters; what is longer was pasted
MOST_PER_MESSAGE = 12

_CORRECTS = pattern(
    r"\b(?:typo|correction|i meant|my (?:mistake|bad)|i was wrong|scratch that|misspoke|oops|actually|sorry|spell(?:s|ed|t)?)\b"
)
_ADDS = pattern(r"\b(?:also|too|as well|another|other|second(?![ -](?:year|grade|semester))|on the side|part.time)\b")
_OWNED = pattern(
    rf"\bmy ((?:(?:best|older|younger|little|big) )?{BEINGS})\b|\b(?:have|got|adopted|own) an? (?:[\w-]+ )*?({BEINGS}|[\w-]+$)"
)
_PRONOUN = pattern(r"(?:and |but )?(?:(?:s?he)(?= )|(his|her|its)(?= name| birthday))")
_PLACE = re.compile(r".*\b(?:in|at|by|to|from|about|of) ([A-Z][\w-]+(?: [A-Z][\w-]+)*)")  # what "there" means
_THERE = re.compile(r"\b(moved?|moving|relocated|(live|living)|(work|working|study|studying|start)) t?here\b")
_ON_AUTHORITY = pattern(
    r"^(?:my|the) (?:doctor|gp|dentist|therapist|\w+ist) (?:told me|says|said|confirmed)(?: that)? (?=I )"
)


@dataclass
class Extraction:
    text: str
    today: date
    assistant_said: str = ""  # the message before
    forced: bool = False  # the user asked for this to be remembered
    proposals: list[Proposal] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # first-person sentences that the grammar made nothing of
    left_over: list[str] = field(default_factory=list)  # any clauses in the user's own voice that it passed over
    _subject: str = ""
    _last_mentioned: str = ""

    def run(self) -> "Extraction":
        if len(self.text) > LONGEST_READ or (asks_for_text(self.assistant_said) and not self.forced):
            return self
        voice = own_voice(self.text.replace(GAP, HIDDEN * len(GAP)))
        question = question_in(self.assistant_said)
        if about := re.search(rf"\byour ({BEINGS})\b|\b({PETS})s?\b", question, re.IGNORECASE):
            self._last_mentioned = about[1] or about[2]
        for number, (start, end) in enumerate(sentence_spans(voice)):
            found = list(self._sentence(voice, start, end, question if number == 0 else ""))
            corrects, adds = bool(_CORRECTS.search(voice, 0, end)), bool(_ADDS.search(voice, start, end))
            self.proposals += [replace(one, corrects=corrects, adds=adds) for one in found]
            sentence = voice[start:end]
            if (
                not found
                and not re.search(f"[?？{HIDDEN}]", sentence)
                and re.search(r"\b(?:i|my|me)\b", sentence, re.I)
            ):
                self.unread.append(sentence)
        self.proposals = list({one.text: one for one in self.proposals}.values())[:MOST_PER_MESSAGE]
        return self

    def _sentence(self, voice: str, start: int, end: int, question: str) -> Iterator[Proposal]:
        if (foreign := self_statements(voice, start, end)) is not None:
            for quote in (voice[left:right] for left, right in foreign):
                if HIDDEN not in quote and quote.strip():
                    worded = with_dates_in_any_language(quote[0].upper() + quote[1:], self.today)
                    yield dated_proposal(worded, quote, self.today)
            return
        parts = clauses(voice, start, end)
        for_good = is_for_good(voice[start:end])
        if re.match(r"when(?:ever)? |if I ", voice[start:end], re.IGNORECASE) and len(parts) > 1:
            if order := instruction(", ".join(part.words for part in parts)):
                yield Proposal(order, voice[start:end], Memory.Kind.INSTRUCTION)
                return
        for number, clause in enumerate(parts):
            quote = voice[clause.start : clause.end]
            if self.forced and is_bare_order(clause.words):
                continue
            if order := instruction(clause.words, for_good=for_good or self.forced):
                if not re.search(r"\bcall (?:me|them)\b", order):
                    yield Proposal(order, quote, Memory.Kind.INSTRUCTION)
                    continue
            said = self._statement(clause, question if number == 0 else "")
            if said and (whole := completed(said, spelled_out(voice[start:end]))) != said:
                said, quote = whole, voice[start:end]
            if said:
                yield proposal_from(said, quote, self.today)
            elif not (clause.asked or clause.shares_subject or HIDDEN in quote or REQUEST.match(clause.words)):
                self.left_over.append(quote)

    def _statement(self, clause: Clause, question: str) -> str:
        words = _ON_AUTHORITY.sub("", clause.words)
        words = _with_place(words, self.text[: clause.start])
        if self._last_mentioned and (pronoun := _PRONOUN.match(words)):
            words = "my " + self._last_mentioned + ("'s" if pronoun[1] else "") + words[pronoun.end() :]
        said = answered(question, words) if question and not clause.asked and HIDDEN not in words else ""
        said = said or statement(replace(clause, words=words), self._subject)
        if subject := re.match(rf"I\b|we\b|my (?:\w+ )??{BEINGS}\b(?: (?-i:[A-Z])\w+)?", said, re.IGNORECASE):
            self._subject = subject[0]
        elif not clause.shares_subject:
            self._subject = ""
        if owned := _OWNED.search(said or words):
            self._last_mentioned = owned[1] or owned[2]
        if said and (self.forced or is_lasting(said)):
            return said
        return "" if HIDDEN in words else in_passing(words)


def _with_place(words: str, before: str) -> str:
    """ "Just moved here" means the place that was last named."""
    if not (_THERE.search(words) and (place := _PLACE.match(before))):
        return words
    return _THERE.sub(lambda found: f"{found[1]} {'in' if found[2] else 'at' if found[3] else 'to'} {place[1]}", words)
