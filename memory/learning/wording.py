"""Rewrites a first-person statement in the third person, adding and losing nothing that matters."""

import re

from memory.learning.words import ADVERB, ADVERBS, BEINGS, is_verb, pattern, third_singular

_FILLER = pattern(
    r"\b(?:actually|honestly|literally|basically|totally|definitely|absolutely|personally|finally|officially|obviously|genuinely|truly)\b,? "
    r"|(?<!not )\bjust (?!as|like|one|a |the |outside)|^(?:also|still) |(?<=^I )(?:also|do(?= (?:love|like|enjoy|have|prefer))) |(?<=^I am )also "
    r"|,? (?:too|as well|actually|honestly|you know|by the way|anyway|for (?:future )?reference|for the record|so much|very much|just so you know|(?:just |as )a reminder|remember|in case you forgot|as you know|like I said|(?<=, )me)$"
)
_OTHER_PERSON = [
    (pattern(rf"(?<![\w'-]){first}(?![\w-])"), third)
    for first, third in {
        "I am": "they are",
        "I was": "they were",
        "(?-i:I|we)": "they",
        "(?-i:my|our)": "their",
        "(?-i:me|us)": "them",
        "(?-i:mine|ours)": "theirs",
        "myself|ourselves": "themselves",
    }.items()
]
_TITLE = re.compile(r"((?<!\w)['\"“‘][^'\"“”‘’]+['\"”’](?!\w))")


def third_person(statement: str) -> str:
    """ "I live in Riga" becomes "Lives in Riga", and "My sister is vegan" becomes "Sister is vegan"."""
    text = _FILLER.sub("", _FILLER.sub("", statement)).strip()
    if pair := re.match(
        rf"(?:me and (my (?:\w+ )?{BEINGS})|(my (?:\w+ )?{BEINGS}(?: \w+)?) and (?:I|me)) (.+)", text, re.I
    ):
        company = pair[1] or pair[2]
        text = f"I {pair[3]}, with {company[0].lower()}{company[1:]}"
    elif pair := re.match(r"(?:[Mm]e and ([A-Z]\w+)|([A-Z]\w+) and (?:I|me)) (.+)", text):
        text = f"I {pair[3]} with {pair[1] or pair[2]}"
    if own := re.match(rf"(?:I|we) ({ADVERBS})([\w-]+)(.*)", text, re.IGNORECASE):
        text = own[1] + third_singular(own[2]) + _agreeing(own[2], own[3])
    text = re.sub(r"^(?:my|our) ", "", text, flags=re.IGNORECASE)
    text = "".join(part if _TITLE.fullmatch(part) else _in_third_person(part) for part in _TITLE.split(text))
    text = re.sub(
        r"\b((?:[Nn]ame is|called|named|oes by) )([a-z]+)$", lambda name: name[1] + name[2].capitalize(), text
    )
    return text[:1].upper() + text[1:]


def _in_third_person(text: str) -> str:
    for first, third in _OTHER_PERSON:
        text = first.sub(third, text)
    return text


def _agreeing(verb: str, rest: str) -> str:
    """Later verbs of the same subject: "reads and writes Greek", "plays chess and loves it"."""
    if verb.lower() in ("do", "can", "cannot", "will", "would", "did"):
        return rest

    def agree(match: re.Match[str]) -> str:
        return match[1] + third_singular(match[2]) if is_verb(match[2]) and not match[2].endswith("s") else match[0]

    rest = re.sub(r"^( (?:and|or) )(\w+)", agree, rest)
    return re.sub(rf"( (?:and|but) (?:{ADVERB} )*)(\w+)(?= (?:it|them|him|her|there)\b)", agree, rest)
