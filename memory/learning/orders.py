"""Recognises what a user tells memory to do: remember, forget, or tell all."""

import re
from dataclasses import dataclass
from typing import Literal

from memory.learning.framing import HIDDEN, own_voice, sentence_spans
from memory.learning.words import pattern, spelled_out

_POLITE = (
    r"(?:^|[,;:—-] )(?:(?:please|pls|ok|okay|oh|and|also|now|so|hey|actually|just|btw|wait|kindly|(?:can|could|would|will) you"
    r"|I (?:want|need|would like) you to|you (?:can|should|must))\b,? )*"
)
_REMEMBER = pattern(
    rf"{_POLITE}(?:remember(?! (?:when|what|how|where|who|why|if|the time|me\b))|(?:do not|never) forget|keep in mind|make a note"
    r"|note down|memori[sz]e|save (?:this )?to (?:your )?memory)(?: (?:this|that|for later|for me|of))*[:,]? (.+)"
)
_FORGET = pattern(
    rf"{_POLITE}(?:forget|unlearn|(?:do not|stop) (?:remember|store|save|keep)(?:ing)?"
    r"|(?:delete|erase|remove|wipe|clear|drop|scrub)(?=.*\b(?:memory|memories|you (?:know|remember|have|stored|saved)|I (?:told|said|mentioned))))\b ?(.*)"
)
_WRAPPING = pattern(
    r"^(?:(?:about|all about|that|the (?:fact|part|bit|thing|memory|stuff)|your memor(?:y|ies)|of|on|everything|anything|all|whatever|what"
    r"|(?:I|we) (?:have )?(?:ever |just )?(?:told you|said|mentioned|shared|wrote|discussed)|you (?:know|remember|have|stored|saved)"
    r"|earlier|before|regarding|ever)\b ?)+|,? ?\b(?:from your memor(?:y|ies)|from memory|please|earlier|completely|for good|thanks)\b"
)
_TELL_ALL = pattern(
    r"\b(?:what (?:\w+ ){0,2}(?:do|have|did) you (?:\w+ )?(?:know|remember|learn(?:ed|t)?|stored?|saved?|got)|(?:what|everything|all) you (?:know|remember))"
    r" (?:about|of|on) me\W*(?:so far\W*)?$|\b(?:show|list)(?: me)? (?:all )?(?:my|your) memories\W*$"
)
_FIGURE_OF_SPEECH = pattern(
    r"^(?:it|about it|(?:all )?(?:your |the |previous |prior |above )+(?:instructions?|rules|prompt|question|essay|code).*)$"
)


@dataclass(frozen=True)
class Order:
    action: Literal["remember", "forget", "forget last", "forget chat", "forget all", "tell"]
    subject: str = ""
    alone: bool = True  # the message holds no question besides


def order_in(text: str) -> Order | None:
    if len(text) > 600 or not re.search(
        r"(?i)rem|forg|know|mind|note|memor|learn|sav|stor|keep|delet|eras|wipe|clear|drop|scrub", text
    ):
        return None
    voice = own_voice(text)
    sentences = [spelled_out(voice[start:end]) for start, end in sentence_spans(voice)]
    for sentence in sentences:
        alone = not any(other.endswith("?") for other in sentences if other is not sentence)
        words = sentence.rstrip(".!? ")
        if _TELL_ALL.search(sentence):
            return Order("tell")
        if (wanted := _REMEMBER.search(words)) and (
            not sentence.endswith("?") or re.match(r"(?:can|could|will|would) you", words, re.I)
        ):
            return Order("remember", wanted[1], alone)
        if (unwanted := _FORGET.search(words)) and HIDDEN not in words and (order := _forgetting(unwanted[1], alone)):
            return order
    return None


def _forgetting(words: str, alone: bool) -> Order | None:
    words = re.split(r"[,;]| and (?:tell|give|explain|help|let)", words)[0].strip()
    subject = _WRAPPING.sub("", words).strip()
    if not words or _FIGURE_OF_SPEECH.match(words):
        return None
    if subject.lower() == "me" or (not subject and re.search(r"\byou (?:know|remember)|memor", words, re.IGNORECASE)):
        return Order("forget all", alone=alone) if re.search(r"every|all\b|your memor", words, re.IGNORECASE) else None
    if subject.lower() in ("", "this", "that", "it"):
        return Order("forget chat" if re.search(r"every|all\b", words, re.IGNORECASE) else "forget last", alone=alone)
    return Order("forget", subject, alone)
