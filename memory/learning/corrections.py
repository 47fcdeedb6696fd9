"""Corrections that name only the word that was wrong: "it's spelled John", "Leeds, not Leek", "*Lune"."""

import re
from difflib import SequenceMatcher
from typing import Any

from memory.learning.framing import HIDDEN, own_voice
from memory.learning.proposals import Proposal
from memory.learning.words import pattern
from memory.models import Memory, Utterance

LATEST = 5  # memories that such a correction may mean
ALIKE = 0.7
LONGEST = 160

_CORRECTS = pattern(
    r"\b(?:typo|correction|i meant|spell(?:ed|t|ing)|autocorrect\w*|should (?:be|say|have been)|make that)\b|^\*\w|\w\*$|\b(?:sorry|oops|actually),? it['’]?s\b"
)
_NAME = re.compile(r"(?<=[\s*])[A-Z][\w-]{2,}|\b\d+\b")
_SWAP = re.compile(
    r"(?P<right>[A-Z\d][\w-]*),? not (?P<wrong>[A-Z\d][\w-]*)|(?:[Nn]ot|said|wrote|typed) (?P<wrong_first>[A-Z\d][\w-]*)(?: earlier| before)?\W+(?:but )?(?:it['’]?s |(?:I )?meant )?(?P<right_last>[A-Z\d][\w-]*)"
)


def corrected(user: Any, utterance: Utterance) -> list[Proposal]:
    """The latest memory that has the wrong word, with the right one in its place."""
    said = utterance.text
    if (
        len(said) > LONGEST
        or "?" in said
        or not (_CORRECTS.search(said) or _SWAP.search(said))
        or HIDDEN in own_voice(said)
    ):
        return []
    earlier = Memory.objects.filter(user=user, last_said_at__lte=utterance.said_at).active().light()
    for memory in earlier.order_by("-last_said_at")[:LATEST]:
        if swap := _swapped(said, memory.text) or (_CORRECTS.search(said) and _respelt(f" {said}", memory.text)):
            text = re.sub(rf"\b{re.escape(swap[0])}\b", swap[1], memory.text)
            return [Proposal(text, said, memory.kind, memory.happens_on, corrects=True, replaces=memory.pk)]
    return []


def respells(new: str, old: str) -> bool:
    return bool(_respelt(new, old))


def _swapped(said: str, text: str) -> tuple[str, str] | None:
    if not (found := _SWAP.search(said)):
        return None
    wrong, right = found["wrong"] or found["wrong_first"], found["right"] or found["right_last"]
    if wrong.isdecimal() and not _CORRECTS.search(said):
        return None  # it may be the answer to a sum
    return (wrong, right) if wrong in _NAME.findall(text) else None


def _respelt(said: str, text: str) -> tuple[str, str] | None:
    """A name in the text, and a like one that was said in its place."""
    old, new = set(_NAME.findall(text)), set(_NAME.findall(said))
    pairs = ((wrong, right) for wrong in sorted(old - new) for right in sorted(new - old) if not wrong.isdecimal())
    return next((pair for pair in pairs if SequenceMatcher(None, *pair).ratio() >= ALIKE), None)
