"""Recognises questions about the user's own life, and about earlier conversations."""

import re

from memory.echoes import telling_terms
from memory.learning.framing import own_voice, sentence_spans
from memory.learning.words import BEINGS, pattern, spelled_out
from search.terms import content_terms, terms

_SLOTS = {
    "home": r"\bI (?:\w+ )?(?:live|living|based)\b|\bmy (?:address|home|city|town|location)\b",
    "employer": r"\bI (?:\w+ )?work\b|\bmy (?:job|employer|company|work(?:place)?)\b",
    "occupation": r"\bI (?:\w+ )?work\b|\bI do for\b|\bmy (?:job|occupation|profession|work)\b",
    "name": r"\bmy (?:first )?name\b|\bwho am I\b|\bI called\b|\bcall me\b",
    "age": r"\bold am I\b|\bmy age\b",
    "birthday": r"\bmy birthday\b|\bI born\b",
    "school": r"\bI study\b|\bmy (?:school|university|college)\b",
    "subject": r"\bI study(?:ing)?\b|\bmy (?:major|degree|subject)\b",
    "car": r"\bI drive\b|\bmy car\b",
    "diet": r"\bmy diet\b",
}
_OWN_LIFE = pattern(
    r"\b(?:(?:what|who|when|where|which \w+|what \w+|how old) (?:is|are|was|were) my|(?:what|where|when) (?:does|did) my"
    r"|what is the name of my|(?:what|who|when|where|which|how many)(?: \w+){0,3} (?:do|did|am|was|have) I (?:\w+ly )?(?:use to )?"
    r"(?:live|living|work|working on|study|studying|like|love|hate|prefer|play|own|have(?! to)|speak|drive|born|from|allergic|called|grow|move|go to"
    r"|collect|support|do for)|how old am I|who am I|(?:do|did) you (?:know|remember|recall) (?:my|(?:what|where|when|who|which|how)(?: \w+){0,2} (?:I|my))"
    r"|(?:tell|remind) me (?:of )?my|(?:^|, )do I (?:have(?! to)|own|like) (?:any|an?)?)\b"
)
_SEEKS_ADVICE = pattern(
    r"\b(?:should|could|would|best|options?|rights?|chances?|mistakes?|errors?|wrong|next|doing|mean|need|this|these|here|above|if"
    r"|code|essay|answer|score|notes|documents?|files?|say about|to \w+ for)\b"
)
_EARLIER_TALK = pattern(
    r"\b(?:(?:did|have|had|were) (?:we|I|you) (?:\w+ )?(?:talk|discuss|chat|cover|say|tell|told|mention|ask|go over|speak|spoke|recommend|suggest|explain|work)\w*"
    r"|(?:we|you) (?:talked|discussed|covered|said|told me|mentioned|recommended|suggested|explained|went over|were (?:talking|discussing|working))"
    r"|I (?:told|asked) you|last time|(?:last|previous|earlier|other) (?:chat|conversation|session)|where (?:did )?we le(?:ave|ft) off"
    r"|remember (?:when|our))\b"
)
_FORMERLY = pattern(
    r"\b(?:before|used? to|previous(?:ly)?|former(?:ly)?|old(?! am| is)|earlier|in the past|back then)\b"
)
_NEXT_PART = pattern(r"(?:,? and|[?;,](?: and| also)?) (?=(?:what|who|when|where|which|how)\b[^?,]* (?:I|my)\b)")
_ASKING = "remember recall know tell remind again kind type sort many old which what where when who please"
_OF_TALK = """talk discuss chat cover say said tell told mention ask go went speak spoke work last time previous earlier
conversation session leave left remember remind recap about over off what did we were"""
_KINDS = {
    "pet": BEINGS,
    "anim": BEINGS,
    "sibl": "sister|brother",
    "allergi": "allerg",
    "children": "son|daughter|kid",
    "kid": "son|daughter|child",
}


def is_about_own_life(text: str) -> bool:
    """A question that only what the user has told can answer."""
    words = spelled_out(text) if len(text) < 200 else ""
    return bool(_OWN_LIFE.search(words)) and not _SEEKS_ADVICE.search(words)


def is_about_earlier_talk(text: str) -> bool:
    return bool(_EARLIER_TALK.search(text[:600]))


def is_about_the_past(text: str) -> bool:
    return bool(_FORMERLY.search(text[:600]))


def slots_asked(text: str) -> list[str]:
    words = spelled_out(text[:600])
    return [f":{slot}" for slot, source in _SLOTS.items() if re.search(source, words, re.IGNORECASE)]


def names_a_topic(question: str) -> bool:
    """Whether a question about earlier talk says what that was about."""
    return bool(set(content_terms(question)) - set(terms(_OF_TALK)))


def is_specific(question: str) -> bool:
    """True where a memory from the same area of life is no answer, as for a name or a favourite."""
    return bool(re.search(r"\b(?:name|called|favou?rite|when|where|who|how)\b", question, re.IGNORECASE))


def was_asserted(question: str, message: str) -> bool:
    """Whether a message answers the question in the user's own voice, which a supposition or a question does not."""
    voice = own_voice(message)
    stated = (voice[start:end] for start, end in sentence_spans(voice))
    personal = (one for one in stated if re.search(r"(?i)\b(?:i|my|we|our)\b", one) and not re.search(r"[?…]", one))
    return any(not is_about_own_life(one) and may_answer(question, one) for one in personal)


def may_answer(question: str, statement: str, *, by_meaning: bool = False) -> bool:
    """Whether the statement answers any part of the question."""
    return any(_may_answer(part, statement, by_meaning) for part in _parts(question))


def _parts(question: str) -> list[str]:
    """Words that only lead up to a question, such as "remind me", are no part."""
    words = spelled_out(question)
    return [part for part in _NEXT_PART.split(words) if _OWN_LIFE.search(part)] or [words]


def _may_answer(question: str, statement: str, by_meaning: bool) -> bool:
    """Whether the statement is about the same beings, has a name if one is wanted, and shares a word or the meaning."""
    beings = [being for being in re.findall(rf"\b({BEINGS})\b", question.lower()) if terms(being)[0] not in _KINDS]
    if not set(terms(" ".join(beings))) <= set(terms(statement)):
        return False
    if re.search(r"\b(?:name|called)\b", question) and not re.search(
        r"\b(?:name|named|called|by)\b|\w [A-Z]\w", statement
    ):
        return False
    wanted = (telling_terms(question) & set(content_terms(question))) - set(terms(_ASKING))
    of_a_kind = any(re.search(rf"\b(?:{_KINDS[word]})", statement, re.IGNORECASE) for word in wanted if word in _KINDS)
    verb = re.search(r"\bI (?:\w+ly )?(?!have|do\b)(\w+)", question)
    same_verb = bool(verb) and terms(verb[1] if verb else "")[0] in terms(statement)
    return by_meaning or of_a_kind or same_verb or bool(wanted & set(terms(statement)))
