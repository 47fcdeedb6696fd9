"""Ties a sentence of a reply to the document's own words, or finds that it cannot."""

import re
from collections.abc import Sequence

from rag.answering.words import NEGATION, content_terms, names, numbers, words
from rag.excerpts import Excerpt

MOST_EXCERPTS = 3
LEAST_SHARE = 0.6  # of what a sentence adds to the question
LEAST_SHARE_OF_ECHO = 0.8  # of a sentence that only repeats the question

_SOURCE = r"(?:documents?|texts?|passages?|sources?|context|excerpts?|extracts?|information)"
_ATTRIBUTION = re.compile(
    rf"\b(?:(?:according to|based on|as \w+ in) )?(?:the|your|these|this) (?:provided |given )?{_SOURCE}"
    r"(?: (?:say|state|mention|describe|explain|discusse?|note)s?)?\b|\bthe answer(?: is)?\b|\bin (?:short|summary)\b",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    rf"\b{_SOURCE}(?: \w+){{0,2}} (?:do|does|did)(?: not|n['’]t)(?: \w+ly)? "
    r"(?:say|mention|state|specify|contain|provide|include|give|answer|cover|address|discuss|explain|indicate|tell)"
    rf"|\b(?:not|n['’]t|no) (?:\w+ ){{0,6}}in (?:the|these|your) (?:\w+ )?{_SOURCE}"
    r"|\bthere is no (?:information|mention)\b"
    r"|\bI (?:do not|don['’]t|cannot|can['’]t|could not|couldn['’]t) (?:know|find|tell|answer|have (?:\w+ ){0,2}information)"
    r"|\bDokumente\w* (?:\w+ ){0,4}(?:nichts?|keine)\b|\bdocuments ne\b|\bdocumentos (?:no|não)\b"
    r"|\bдокумент\w* (?:\w+ ){0,2}(?:не|нет)\b|文[档件]中?并?(?:没有|未)",
    re.IGNORECASE,
)


def disclaims(sentence: str) -> bool:
    """Whether the model is saying that it, or the documents, cannot answer."""
    return bool(_DISCLAIMER.search(sentence))


class Grounds:
    """The excerpts that the model was shown, most useful first. A tool may add to them while it writes."""

    def __init__(self, question: str, excerpts: Sequence[Excerpt]) -> None:
        self._asked = content_terms(question)
        self._asked_numbers = numbers(question)
        self._excerpts = excerpts
        self._known: dict[Excerpt, frozenset[str]] = {}

    @property
    def _terms(self) -> dict[Excerpt, frozenset[str]]:
        for one in self._excerpts:
            if one not in self._known:
                self._known[one] = content_terms(one.text) | content_terms(one.table_header) | numbers(one.text)
        return self._known

    def support(self, sentence: str) -> list[Excerpt]:
        """The excerpts that together say what the sentence says, or none."""
        sentence = _ATTRIBUTION.sub("", sentence).lstrip(", ")
        claimed = content_terms(sentence)
        cited = self._cover(claimed | numbers(sentence), names(sentence) | numbers(sentence))
        if not cited:
            return []
        held = frozenset().union(*(self._terms[excerpt] for excerpt in cited))
        news = claimed - self._asked
        enough = _share(news, held) >= LEAST_SHARE if news else _share(claimed, held) >= LEAST_SHARE_OF_ECHO
        agrees = self._particulars_agree(sentence, cited) and _negations_agree(sentence, cited)
        return cited if enough and agrees else []

    def claims_nothing(self, sentence: str) -> bool:
        """Whether a heading or a lead-in brings in no number, and at most a word or two of its own."""
        known = self._asked.union(self._asked_numbers, *self._terms.values())
        text = re.sub(r"^[#*\s]*(?:step )?\d+[.:)]", "", _ATTRIBUTION.sub("", sentence), flags=re.IGNORECASE)
        return numbers(text) - {"1"} <= known and len(content_terms(text) - known) <= 3

    def _cover(self, claimed: frozenset[str], particulars: set[str]) -> list[Excerpt]:
        cited: list[Excerpt] = []
        left = set(claimed)
        terms = self._terms
        while left and terms and len(cited) < MOST_EXCERPTS:
            best = max(terms, key=lambda excerpt: self._worth(left & terms[excerpt]))
            gained = left & terms[best]
            news = gained - self._asked
            if not gained or (cited and len(news) < 2 and not news & particulars):
                break
            cited.append(best)
            left -= gained
        return cited

    def _worth(self, shared: set[str]) -> int:
        return len(shared) + len(shared - self._asked)

    def _particulars_agree(self, sentence: str, cited: list[Excerpt]) -> bool:
        """A number must stand in the quote. A name, or the question's own number, may stand nearby."""
        around = " ".join(f"{e.title} {e.heading} {e.table_header} {e.passage or e.text}" for e in cited)
        quoted = numbers("\n".join(f"{excerpt.table_header}\n{excerpt.text}" for excerpt in cited))
        stated = numbers(re.sub(r"\bone\b", "", sentence, flags=re.IGNORECASE))
        return stated <= quoted | (self._asked_numbers & numbers(around)) and names(sentence) <= content_terms(around)


def _negations_agree(sentence: str, cited: list[Excerpt]) -> bool:
    if NEGATION.search(sentence):
        return any(NEGATION.search(excerpt.text) for excerpt in cited)
    claimed = content_terms(sentence)
    for excerpt in cited:
        for negation in NEGATION.finditer(excerpt.text):
            denied = content_terms(" ".join(words(excerpt.text[negation.end() :])[:3]))
            elsewhere = content_terms(excerpt.text[: negation.start()])
            if denied - elsewhere and denied <= claimed:
                return False
    return True


def _share(wanted: frozenset[str], held: frozenset[str]) -> float:
    return len(wanted & held) / max(len(wanted), 1)
