"""Finds the clauses of a message that repeat a fact. In doubt it finds too much, since the fact must not get out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from memory.clauses import Span, clauses, find_quote
from search.sentences import sentences
from search.terms import terms

# Words that frame a fact without being what it says.
_FRAME = """user users i my me their they them his her he she it its is am are was were be been being has have had
having do does did not no never longer any more a an the and or but of in on at to for from with by as about that this
who when also very really now currently still usually often always sometimes recently strongly just every each some
one like likes love loves enjoy enjoys prefer prefers dislike dislikes hate hates want wants need needs favourite
favorite live lives work works study studies keep keeps own owns go goes went get gets got take takes use uses used
make makes play plays call called name named move moved start started plan plans learn learning year years old last
next day week month will would can should s t don doesn"""
_DATE = re.compile(
    r"\b(?:\d\d? )?(?:Jan|Febr|Mar|Apr|May|Jun|Jul|Aug|Sept|Oct|Nov|Dec)(?:u?ary|ch|il|e|y|ust|ember|ober)?\b(?: \d\d?,)?"
    r" \d{4}\b|\b\d{4}-\d\d-\d\d\b|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?\b"
)
_NAME = re.compile(r"(?<=[^\w.])[^\W\d_a-z][\w-]+|^[A-Z]\w+(?= (?:is|was)\b)|\b\w*\d\w{2,}")
_OF_THE_USER = {
    "user": re.compile(r"\b(?:i|im|ive|my|me|mine|myself|we|our|ich|mein\w*|je|mon|ma|mi|yo|ik|mijn)\b", re.I),
    "assistant": re.compile(
        r"\b(?:you|your|yours|yourself|user|du|dein\w*|tu|vous|votre|je|jouw)\b|^\W*as an?\b", re.I
    ),
}
_BEYOND_ASCII = re.compile(r"[^\W\x00-\x7f]")
SHORT_SENTENCE_WORDS = 8  # a bare answer or a list entry has no pronoun
FEW_WORDS = 3  # each word of so short a fact gives it away


@cache
def _frame() -> frozenset[str]:
    return frozenset(terms(_FRAME))


def telling_terms(text: str) -> frozenset[str]:
    """The terms that carry what a text says."""
    return frozenset(terms(_DATE.sub(" ", text))) - _frame()


@dataclass
class Fact:
    words: frozenset[str]
    names: frozenset[str]
    quotes: dict[int, str] = field(default_factory=dict)  # by message id
    conversation_ids: set[int] = field(default_factory=set)

    @classmethod
    def from_text(cls, text: str) -> "Fact":
        words = telling_terms(text) or frozenset(terms(text))
        return cls(
            words, words & frozenset(terms(" ".join(name for name in _NAME.findall(text) if not name.islower())))
        )


class Echoes:
    """`everyday` terms turn up so often in this user's talk that one alone proves nothing."""

    def __init__(self, facts: Iterable[Fact], everyday: Collection[str] = ()) -> None:
        self.facts = list(facts)
        self.everyday = set(everyday)
        self._by_word: dict[str, list[Fact]] = defaultdict(list)
        self._quotes: dict[int, list[str]] = defaultdict(list)
        for fact in self.facts:
            for word in fact.words:
                self._by_word[word].append(fact)
            for message_id, quote in fact.quotes.items():
                self._quotes[message_id].append(quote)

    @property
    def words(self) -> list[str]:
        return list(self._by_word)

    @property
    def message_ids(self) -> list[int]:
        return list(self._quotes)

    def sources(self, text: str, message_id: int) -> list[Span]:
        """The words that the facts were learned from."""
        return [span for quote in self._quotes.get(message_id, ()) for span in find_quote(text, quote)]

    def repeats(self, text: str, role: str, conversation_id: int | None = None) -> Iterator[tuple[Span, set[str]]]:
        """Each clause that repeats a fact, with the terms that betray it."""
        for sentence in sentences(text) if self._by_word else ():
            said = text[slice(*sentence)]
            present = set(terms(said))
            betraying: set[str] = set()
            for fact in {id(fact): fact for word in present for fact in self._by_word.get(word, ())}.values():
                personal = conversation_id in fact.conversation_ids or _is_personal(said, role)
                if self._betrays(fact, present & fact.words, personal):
                    betraying |= present & fact.words
            for clause in clauses(text, sentence) if betraying else ():
                if shared := betraying.intersection(terms(text[slice(*clause)])):
                    yield clause, shared

    def spans(self, text: str, role: str, conversation_id: int | None = None, message_id: int = 0) -> list[Span]:
        return [*self.sources(text, message_id), *(span for span, _ in self.repeats(text, role, conversation_id))]

    def _betrays(self, fact: Fact, shared: set[str], personal: bool) -> bool:
        rare = shared - self.everyday
        if rare & fact.names or len(shared) >= max(3, 0.75 * len(fact.words)):
            return True
        return personal and bool(
            shared & fact.names
            or shared == fact.words
            or len(shared) >= max(2, 0.4 * len(fact.words))
            or (rare and len(fact.words) <= FEW_WORDS)
        )


def _is_personal(sentence: str, role: str) -> bool:
    if _OF_THE_USER.get(role, _OF_THE_USER["assistant"]).search(sentence) or _BEYOND_ASCII.search(sentence):
        return True
    return len(sentence.split()) <= SHORT_SENTENCE_WORDS and not sentence.rstrip().endswith("?")
