"""Recognises what a user tells memory to do: remember, forget, or tell all."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from memory.learning.framing import HIDDEN, own_voice, sentence_spans
from memory.learning.words import pattern, spelled_out

_POLITE = (
    r"(?:^|[,;:—-] | (?:and|so) (?=I do not want|please))(?:(?:is (?:it possible|there a way) (?:for you )?to|are you able to|please|pls|ok|okay|oh|and|also|now|so|hey|actually|just|btw|wait|kindly|(?:can|could|would|will) you"
    r"|I (?:want|need|would like|would love|would prefer|ask|must ask|am asking) (?:you|for you) to|I would (?:rather|prefer)(?: that)? you"
    r"|(?:I|it) would (?:\w+ ){1,3}if you(?: could| would)?|would you mind|you (?:can|should|must|need to|have to|may)|go ahead and|do me a favou?r and"
    r"|yeah|yo|um+|uh+|hm+|omg|ugh|oops|lol|bro|dude|no|nah|sorry|but|then|maybe|seriously|anyway|let's|let us|on second thoughts?|never mind)\b,? )*"
)
_REMEMBER = pattern(
    rf"{_POLITE}(?:remember(?! (?:when|what|how|where|who|why|if|the time|me|to)\b)|(?:do not|never) forget(?! to\b)|keep in mind|make a note"
    r"|note down|(?:note|jot|write) this down|take note|memori[sz]e|save (?:this )?to (?:your )?memory)(?: (?:this|that|for later|for me|of))*[:,]? (.+)"
)
_ERASE = r"(?:delet|eras|remov|wip|purg|expung)(?:e|ed|ing)|scrub|get rid of|unsave"
_DROP = r"clear|drop|scrap|scratch|strike|discard|ditch|bin|nuke|take"  # these mean it only where memory is named
_MEMORY = r"(?:(?:your|from|the|that|this|my|any|all) memor(?:y|ies)(?! (?:leak|usage|card))|your (?:notes|records?)|(?:the|my) (?:record|profile)|you (?:know|remember|have (?:on|about)|stored|saved|learn\w+|noted))\b"
_TOLD = r"I (?:just |have )?(?:told|said|mentioned|shared)\b"
_ABOUT_ME = (
    r"(?:my (?:address|location|city|(?:nick|sur)?name|age|birthday|hometown|workplace|salary|diagnosis|religion|job|employer|school|\w+'s \w+)|the \w+ (?:thing|stuff|info\w*)|(?:it|that)$"
    r"|(?:the|any|all) (?:info\w*|details|stuff|fact|note) (?:on|about|that)|(?:every|any)thing (?:about|concerning|regarding|mentioning|involving|related to|to do with|on)|all (?:mentions?|traces?))\b"
)
_UNDOING = (
    r"forg[eo]t(?:ting)?|unlearn|unremember",
    r"(?:do not|(?<=you )did not|stop|no longer|no need to) (?:remember|stor|sav|keep|retain|record|hold(?:ing)? on ?to)e?(?:ing)?(?! \w+ing\b(?<!thing)| me\b)",
    r"(?:you do not (?:need|have)|I do not want you)(?: to)? (?:remember|stor|sav|keep|know)e?(?:ing)?",
    r"(?:pretend|act (?:like|as if|as though))(?: that)? (?:I|you) (?:never|did not|had not|have not)(?: ever)? (?:told you|tell you|said|say|mention\w*|heard|knew|brought up)",
    rf"(?:{_ERASE}|{_DROP})(?=.*\b{_MEMORY})",
    rf"(?:{_DROP})(?= (?:the|that|your) (?:note|fact|memory) (?:on|about|that)\b)",
    rf"(?:{_ERASE}|scrap|discard)(?=(?: \w+){{0,3}} {_TOLD}| {_ABOUT_ME})",
)
_IMPERATIVE = r"(?:(?<=if you )|(?<=rather you )|(?<=mind )|(?!\w+(?:ed|ing)\b|forgot))"  # "forgot my keys" is no order
_FORGET = pattern(rf"{_POLITE}{_IMPERATIVE}(?:{'|'.join(_UNDOING)})\b ?(.*)")
_PLAINLY_OF_MEMORY = pattern(rf"\b(?:{_MEMORY}|(?:I|me|my|mine|we|our|remember\w*|mention\w*)\b)")
# "Drop that from the essay" and "forget friction for now" are about the work in hand.
_OF_THE_WORK = pattern(
    r"\b(?:for (?:now|a (?:moment|second|minute|bit)|the moment|this (?:one|problem|question))|yet)\W*$"
    r"|\b(?:from|out of|in) (?:the|this|that|my|your) (?:\w+ )?(?:essay|intro\w*|letter|e-?mail|text|draft|paragraph|story|poem|code|list|table|cv"
    r"|r[eé]sum[eé]|bio|answer|summary|file|document|header|signature|form)\b|\b(?:computer|browser|cache|gpu|ram|heap|stack|python|pointer)\b.*\bmemory\b"
)
_FORGET_ABROAD = pattern(
    r"^\W*(?:(?:bitte|por favor|per favore),? )?(?:vergiss|vergessen sie|oubliez?|olvida|olvídate de|dimentica|esque[cç][ae]|vergeet|zapomnij|забудь(?:те)?)\b"
    r"[, ]+(?:.*\b(?:über|das mit|lo del?|sobre|sur|su|over|про|acerca de|à propos de|dass|que|che|dat|что) )?(.+)"
)
_REGRET = pattern(
    r"\bI should(?: not|n't| never) have (?:told you|mentioned|said|shared)(?: about)? (.+)|^(?:about|re|regarding) (.+)"
    r"|^(?:that|the|what) (?:thing|bit|stuff|part)?.*\b(?:about|re) ([^,]+)"
)
_WRAPPING = pattern(
    r"^(?:(?:about|all about|any of|that|(?:the|any|that) (?:fact|part|bit|thing|memory|stuff|info\w*|details?|notes?|mentions?|records?)|your memor(?:y|ies)|of|on|out|everything|anything|all|whatever|what"
    r"|(?:I|we) (?:have )?(?:ever |just )?(?:told you|told|said|mentioned|shared|wrote|discussed|brought up)|you (?:have )?(?:know|remember|stored|saved|learn\w+|noted|have)"
    r"|earlier|before|regarding|concerning|mentioning|involving|both|to do with|related to|traces?|mentions?|ever)\b ?)+|,? ?\b(?:(?:from|out of|off|in) (?:your |my |the )?(?:memor(?:y|ies)|notes|records?|profile|what you .*)|please|earlier"
    r"|completely|for good|thanks|anymore|any longer|after all|thing$|stuff$|now$)\b"
)
_TELL_ALL = pattern(
    r"\b(?:what (?:\w+ ){0,2}(?:do|have|did) you (?:\w+ )?(?:know|remember|learn(?:ed|t)?|stored?|saved?|got)|(?:what|everything|all) you (?:know|remember))"
    r" (?:about|of|on) me\W*(?:so far\W*)?$|\b(?:show|list)(?: me)? (?:all )?(?:my|your) memories\W*$"
)
_FIGURE_OF_SPEECH = pattern(
    r"^(?:it|about it|(?:all )?(?:your |the |my |last |previous |prior |above )+(?:instructions?|rules|prompt|question|essay|code).*)$"
)
_MAY_ORDER = pattern(
    rf"rem|forg|know|mind|note|memor|learn|sav|stor|keep|retain|record|hold|jot|down|never|pretend|act |{_ERASE}|{_DROP}"
    r"|verg|oubli|olv[ií]d|diment|esque|zapom|забуд"
)


@dataclass(frozen=True)
class Order:
    action: Literal["remember", "forget", "forget last", "forget chat", "forget all", "tell"]
    subject: str = ""
    alone: bool = True  # the message holds no question besides
    sure: bool = True  # otherwise it is an order only if some memory is about its subject


def order_in(text: str) -> Order | None:
    if len(text) > 600 or not _MAY_ORDER.search(text):
        return None
    voice = own_voice(text)
    sentences = [spelled_out(voice[start:end]) for start, end in sentence_spans(voice)]
    for sentence in sentences:
        alone = not any(other.endswith("?") for other in sentences if other is not sentence)
        words = sentence.rstrip(".!? ")
        if (wanted := _REMEMBER.search(words)) and (
            not sentence.endswith("?") or re.match(r"(?:can|could|will|would) you", words, re.I)
        ):
            return Order("remember", wanted[1], alone)
        unwanted = _FORGET.search(words) or _FORGET_ABROAD.search(words)
        if unwanted and HIDDEN not in words and not _OF_THE_WORK.search(unwanted[0]):
            before = [*sentences[: sentences.index(sentence)], words[: unwanted.start()]]
            meant = _meant_by(unwanted[1], before, voice)
            of_an_essay = meant in ("it", "that") and meant == unwanted[1] and re.search(_ERASE, unwanted[0], re.I)
            if not of_an_essay and (order := _forgetting(meant, alone)):
                plain = _PLAINLY_OF_MEMORY.search(" ".join([*before, re.split(r"(?<=\w)[,;]", unwanted[0])[0]]))
                return replace(order, sure=order.action != "forget" or bool(plain))
        if _TELL_ALL.search(sentence):
            return Order("tell")
    return None


def is_bare_order(words: str) -> bool:
    """True for "make a note", which only leads up to what is to be remembered."""
    return bool((found := _REMEMBER.search(f"{words} …")) and found[1] == "…")


def _meant_by(words: str, before: list[str], message: str) -> str:
    """ "Forget it" is a figure of speech, unless the message says what "it" is, or speaks of keeping."""
    if not re.match(
        r"(?:about )?(?:it|that|this|them|him|her)(?: ever| please)?(?:$|,| (?:from|off|out)\b)", words, re.IGNORECASE
    ):
        return words
    if named := next(filter(None, map(_REGRET.search, before)), None):
        return named[named.lastindex or 0].rstrip(".!?")
    return "that" if re.search(r"\b(?:sav|stor|remember|memor|record|kept|private)", message, re.IGNORECASE) else words


def _forgetting(words: str, alone: bool) -> Order | None:
    words = re.split(r"[,;]| and (?:tell|give|explain|help|let)", words)[0].strip()
    words = re.sub(
        r"^(?:my|that|the) (?:last|previous) (?:message|comment|remark|bit|thing|part)$",
        "that",
        words,
        flags=re.IGNORECASE,
    )
    subject = _WRAPPING.sub("", words).strip()
    if not words or _FIGURE_OF_SPEECH.match(words):
        return None
    if subject.lower() == "me" or (not subject and re.search(r"\byou (?:know|remember)|memor", words, re.IGNORECASE)):
        return Order("forget all", alone=alone) if re.search(r"every|all\b|your memor", words, re.IGNORECASE) else None
    if subject.lower() in ("", "this", "that", "it"):
        return Order("forget chat" if re.search(r"every|all\b", words, re.IGNORECASE) else "forget last", alone=alone)
    return Order("forget", subject, alone)
