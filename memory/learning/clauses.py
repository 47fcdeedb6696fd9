"""Cuts a sentence into clauses that each say one thing."""

import re
from dataclasses import dataclass

from memory.learning.dates import TIME_PHRASE
from memory.learning.framing import HIDDEN
from memory.learning.words import ADVERBS, BEINGS, follows_i, is_past, is_verb, pattern, spelled_out


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    words: str  # spelled out
    joint: str  # what ties it to the clause before: "and", "but", ","…
    shares_subject: bool = False  # "… and keep bees"
    asked: bool = False  # it ends in a question mark


_JOINT = pattern(
    r"\s*(?:[;()]|[\U0001f300-\U0001faff]+|\s[-–]+\s|—|:\s|\.{2,}|,(?!\d))\s*(?:(?:and|but|so|because|though|although|plus|yet|while|whereas)\b,?\s*)?"
    r"|\s+(?:and|&|but|so|because|cause|cuz|coz|bc|since|as|although|(?:even )?though|plus|while|whereas|yet|now that"
    r"|(?:given|considering|seeing|in mind)(?: that| as)?)\s+"
    r"|(?<=\w)\s+(?=(?:can|could|would|will|do) (?:you|u)\b|any (?:\w+ )?(?:tips|ideas|advice|suggestions|recs)|(?:what|how) (?:should|do|can|would) i\b"
    r"|i['’]?m\b|i (?:am|live|work|have|study|love|hate)\b)"
)
_OPENERS = (
    r"(?:(?:oh|ok|okay|well|also|anyway|actually|honestly|then|now|lately|recently|these days|btw|tbh|fyi|yes|yeah|no|just"
    rf"|unfortunately|sadly|luckily|personally|really|{TIME_PHRASE}),? )*"
)
_NEW_SUBJECT = pattern(
    rf"{_OPENERS}(?:i|im|ive|we|he|she|shes|they|it|its|that(?:['’]?s| is| was)|this is|there|you|his|her name|their)\b"
)
REQUEST = pattern(
    r"(?:please|pls|plz|can|could|would|should|what|whats|how|why|which|any|anything|is (?:it|there|that)|are (?:there|you)|do (?:you|u|i)"
    r"|tell|give|help|explain|show|suggest|recommend|remember|forget|call me|don['’]?t (?:use|give|forget)|let['’]?s|thanks|thank you|(?:nice|good|pleased) to meet|wish me"
    r"|(?:keep|make|use|bear) (?:it|that|this|things|your|answers|in mind)|no need|where (?:can|should|do)|lol|haha)\b"
)
_POSSESSED = pattern(rf"{_OPENERS}(?:my|our|the) ((?:[\w'’-]+ ){{1,5}})")
_BINDS_NEXT = pattern(
    r"\b(?:that|if|when|whenever|whether|where|what|how|why|think|guess|know|say|said|says|saying|stating|claiming|thinks|like|than|until|before|after|once|unless"
    r"|thing|things|one|all|much|which|who|do|did|mean|reali[sz]ed?|remember|forget|note|you|sure|time|now|means|hope|wish|mention\w*)$"
)
_BACK_REFERENCE = pattern(r"\b(?:it|them|him|her|there|that|one)\W*$")


def clauses(text: str, start: int, end: int) -> list[Clause]:
    """The clauses of the sentence text[start:end]."""
    found, joint, shares = [], "", False
    for match in _JOINT.finditer(text, start, end):
        before, after = text[start : match.start()], text[match.end() : end]
        if not before.strip():
            continue
        sharing = _continues_subject(before, match[0], after, shares)
        if sharing or _starts_clause(before, match[0], after):
            found.append(_clause(text, start, match.start(), joint, shares))
            start, joint, shares = match.end(), match[0].strip(" ,").lower() or match[0].strip(), sharing
    return [clause for clause in [*found, _clause(text, start, end, joint, shares)] if clause.words]


def _clause(text: str, start: int, end: int, joint: str, shares_subject: bool) -> Clause:
    raw = text[start:end]
    kept = re.sub(r"(?:[^\w'\"”’%+#\ufffc]|\s(?:lol|haha+|btw|tbh|fyi|lmao|tho|though|by the way)\b)+$", "", raw)
    kept += ")" if kept.count("(") > kept.count(")") and raw[len(kept) :].startswith(")") else ""
    return Clause(start, start + len(kept), spelled_out(kept), joint, shares_subject, "?" in raw[len(kept) :])


def _starts_clause(before: str, joint: str, after: str) -> bool:
    word = joint.strip().lower()
    if not word:  # a run-on sentence
        return len(before.split()) > 1 and not _BINDS_NEXT.search(before) and not _only_opener(before)
    if word in ("and", "&") and re.search(
        rf"\bmy (?:\w+ )?{BEINGS}(?: (?-i:[A-Z])\w+)?$|\bme$|^(?-i:[A-Z])\w+$", before, re.I
    ):
        if not any(is_verb(earlier) for earlier in before.split()[:-1]):
            return False  # "my wife and I"
    if word in ("since", "as", "while") and re.match(r"(?:i|we) w(?:as|ere)\b", after, re.I):
        return False
    if word == "," and _only_opener(before):
        return False
    if word in (";", "—", "-", "–", ":", "..", "...") or word[0] > "\uffff" or HIDDEN in after[:1] + before[-1:]:
        return not re.search(r"\b(?:is|are|like|love|a new (?:favou?rite )?\w+)$", before)
    if _NEW_SUBJECT.match(after) or REQUEST.match(after) or _has_own_verb(after):
        return True
    if (
        word == ","
        and re.match(r"(?:i|im|my|we|our)\b\S* \S+ \S", before, re.I)
        and re.fullmatch(r"[^,]{3,40}\?\W*", after)
    ):
        return True  # a statement, and then a few words that ask
    if word == "," and re.match(r"now (?:living|working|studying|based)\b", after, re.I):
        return True
    if word == ", and" and re.match(r"(?:[\w-]+ ){1,3}(?:is|are|was|has)\b", after):
        return True
    if re.search(r"\b(?:but|so|because)$", word):
        return not re.match(r"much|many|very|good|bad|far|long|of\b", after)
    return word == "," and bool(
        re.match(r"(?:speaking of|as an?|being an?|hi|hey|hello|sorry|ok|well|yes|no)\b[^,]*$", before, re.I)
    )


def _only_opener(before: str) -> bool:
    return bool(re.fullmatch(rf"\W*{_OPENERS}", before.rstrip(", ") + " ", re.I))


def _has_own_verb(after: str) -> bool:
    if re.match(r"(?:my|our) (?:\w+ ){0,3}\w+['’]s (?:an?|called|named|on|in)\b|my name['’]?s", after, re.I):
        return True
    phrase = _POSSESSED.match(after + " ")
    words = phrase[1].split()[1:] if phrase else re.findall(r"^[A-Z]\w+ (is|was|has)\b", after)
    return any(is_verb(word) and not word.endswith("ing") for word in words)


def _continues_subject(before: str, joint: str, after: str, sharing: bool) -> bool:
    if joint.strip(" ,").lower() not in ("and", "but", "&", "") or not joint.strip():
        return False
    verb = re.match(rf"{ADVERBS}(\w+)(?:n?['’]t)?( \S+)?", spelled_out(after), re.I)
    if not verb or verb[1][0].isupper() or not verb[2] or REQUEST.match(after):
        return False
    following = re.split(r"[,.;!]| (?:and|but|so) ", after)[0]
    if (_BACK_REFERENCE.search(following) and "but" not in joint) or (
        re.search(r"\b(?:to|can|will) \w+(?: \w+)?$", before)
        and not is_past(verb[1])
        and "but" not in joint
        and not re.search(r"(?:moved|went|go) to", before)
    ):
        return False
    if re.search(r"\b(?:i|im|we|ive)\b", before, re.I) or sharing or follows_i(before.split()[0]):
        return follows_i(verb[1]) and verb[2].strip() not in ("and", "is", "are", "of")
    return (
        bool(re.search(r"\b(?:my|our|she|he)\b", before, re.I))
        and is_verb(verb[1])
        and (verb[1].endswith("s") or is_past(verb[1]))
    )
