"""Finds what a clause asserts about the user's life, and gives it back its subject."""

import re
from collections.abc import Iterator

from memory.learning.asides import AFFECTS_ME, PEOPLES, idiom
from memory.learning.clauses import REQUEST, Clause
from memory.learning.dates import TIME_PHRASE
from memory.learning.framing import HIDDEN
from memory.learning.words import ADVERBS, BEINGS, is_past, is_verb, pattern

_SUBJECT = pattern(
    rf"\b(?:me and my (?:\w+ )?{BEINGS}|^me and (?-i:[A-Z])\w+|^(?-i:[A-Z])\w+ and (?:I|me)|I|we|my|our)\b"
)
_NOT_ASSERTED = pattern(
    r"\b(?:if|unless|whether|what|which|who|why|how|where|wish|hope|maybe|perhaps|in case|whenever|when|until|once|before|after|should|could|would"
    r"|can|do|does|did|am|are|is|was|will|have|says?|said|saying|stating|claiming|thinks?|thought|claims?|believes?|assumes?|told|tells?|like|not|never|wrote)\b"
)
_TRANSPARENT = pattern(
    rf"^.*?\b(?:(?:I|we) {ADVERBS}(?:(?:have|am|was|must|should|will|can|do|have to|wanted to|want to|forgot to|have been) {ADVERBS})?"
    r"(?:think|guess|suppose|reali[sz]\w+|notic\w+|found|find|discovered|decided|admit|say|said|mean|meant|mention\w*|confess|know|feel like|found out"
    r"|(?:tell|told|let) you(?: know)?|(?:thinking|thought) about how(?: much)?|come to reali[sz]e)(?<!not think)(?<!not say)(?<!never said)"
    r"|did (?:I (?:ever )?(?:tell you|mention)|you know)|have I (?:told you|mentioned)|(?:remember|note|know|in mind|do not forget)|(?:thing|truth|news|problem) is"
    r"|turns out|reminds me(?: of)?(?: how much)?|(?:that|which) is why|guess what|as you know|believe it or not|so you know),?(?: that)? (?=(?:I|my|we|our)\b)"
)
_STANDING_AS = pattern(
    r"^(?:\w+,? )?(?:speaking )?(?:as|being) (an? (?!result|rule|matter|side|follow|reminder|start|first step|test|joke|quick|general|example|aside|bonus)[\w -]+?|someone who .+?|(?<=being )[\w-]+)(?=$| I\b| wh| how)"
)
_BARE_PRESENT = pattern(
    rf"{ADVERBS}(?:love|hate|adore|prefer|live|work (?:at|as|in|for|from|nights)|study at|own|speak \w+ (?:and|fluently|at)|am|have an?|cannot (?:stand|eat|have)|do not (?:really )?(?:like|eat meat|drink|own|live))\b"
)
_BARE_BE = pattern(
    rf"{ADVERBS}(?:an? )?(?:(?:big|huge|massive|lifelong) (?:\w+ ){{0,3}}fan|fan of|allergic|\w+ intolerant|vegan|vegetarian|based in|originally from|obsessed with|into \w"
    r"|(?:living|studying|working|moving|training|learning|majoring|starting|flying|getting married|doing (?:an?|my)|taking|revising)\b|\d\d (?:years old|y/?o))"
)
_BARE_KIN = pattern(
    rf"(?:m[uoa]m|dad|mother|father|grand[mp]a|grandad|gran|granny|nana?|auntie|hubby|wife|husband|sis) {ADVERBS}(\w+) \S"
)
_FINITE = pattern(r"\b(?:is|are|was|were|can|could|will|would|should|has|gives|makes|means|does|what|how|why|which)\b")


def statement(clause: Clause, subject: str) -> str:
    """The clause as a plain statement that starts with its subject, or "" if it asserts nothing of the user's life."""
    words = clause.words
    if HIDDEN in words:
        return ""
    if clause.shares_subject:
        return f"{subject} {words}" if subject else ""
    if role := _STANDING_AS.match(words):
        return f"I am {role[1]}"
    if re.search(r"\bmy (?:\w+ )?favou?rite\b", words):
        words = re.sub(r"^I (?:think|guess|would say|must say|have to say),? (?:that )?", "", words)
    if (name := re.fullmatch(r"(?:\w+,? )?I am ([A-Z][a-z]+)", words)) and not PEOPLES.search(name[1]):
        return f"my name is {name[1]}"
    asked = clause.asked
    while (frame := _TRANSPARENT.match(words)) and not re.search(r"\b(?:if|not think|never)\b", frame[0], re.I):
        asked = (
            asked and bool(re.search(r"\b(?:remember|know)\b", frame[0], re.I)) and "did you" not in frame[0].lower()
        )
        words = words[frame.end() :]
    if asked:
        return ""
    return next(filter(None, _readings(words)), "")


def _readings(words: str) -> Iterator[str]:
    if named := re.match(
        r"(?:.*?\b(?:you can|you may|rather you|please|just|everyone|friends|people|actually|oh|ok|so|hi|hey|hello|btw|on),? )?(?:calls? me|(?<=rather you )called me|(?:address|refer to|know) me as|(?:the )?name is) (.+)",
        words,
        re.I,
    ):
        yield f"I go by {named[1]}" if "name is" not in named[0].lower() else f"my name is {named[1]}"
    yield idiom(words)
    subject = _SUBJECT.search(words)
    lead = words[: subject.start()] if subject else words
    if (
        subject
        and not _NOT_ASSERTED.search(re.sub(TIME_PHRASE, "", lead, flags=re.I))
        and _is_subject(subject[0], lead)
    ):
        when = re.search(
            rf"\b(?:{TIME_PHRASE}|now|these days|nowadays|lately|every \w+|on \w+days|(?:at|on) (?:the )?weekends|in \d{{4}})\b",
            lead,
            re.I,
        )
        yield words[subject.start() :] + (f" {when[0][0].lower()}{when[0][1:]}" if when else "")
    yield _with_subject_restored(words)
    if subject and not re.match(
        r"(?:\w+, |(?:so|and|but|ok|well) )?(?:if|what|which|who|why|how|when|can|could|is|are|do|does|would|should)\b",
        words,
        re.I,
    ):
        if re.search(r"\b(?:is|are|has been|have been|become|remains) (?:\w+ ){0,3}my\b", words) and not REQUEST.match(
            words
        ):
            yield words
    if re.search(
        r"\b(?:(?:fascinat|captivat|intrigu|bor|terrif|scar|confus|annoy)\w+|(?:appeals?|speaks?|grown|resonates?|not|makes?) (?:\w+ ){0,3}(?:to|on|with|for)) me\b",
        words,
    ):
        yield "" if REQUEST.match(words) or re.match(r"if\b", words, re.I) else words
    if AFFECTS_ME.match(words) and not REQUEST.match(words):
        yield words


def _is_subject(word: str, lead: str) -> bool:
    """ "My" also starts objects, as in "check my essay"."""
    if word.lower() not in ("my", "our") or not lead.strip() or lead.rstrip().endswith(","):
        return True
    return (
        not any(is_verb(earlier) for earlier in lead.split())
        and not re.search(r"\b(?:for|to|with|of|about|on|in|at|from) $", lead)
        and not REQUEST.match(lead)
    )


def _with_subject_restored(words: str) -> str:
    """Chat drops subjects: "moved to Leeds last week", "allergic to nuts", "nurse here"."""
    if role := re.fullmatch(r"(?:\w+, )?((?:[\w-]+ ){0,4}[\w-]+) here", words):
        if not re.search(
            r"\b(?:\w+ed|\w+ing$|live|work|got|is|are|it|in|up|over|right|from|out|new|same|me|stuck|lost|not|stop|start|click|wrong|help)\b",
            role[1],
            re.I,
        ):
            return (
                f"I am {role[1]}"
                if role[1].istitle()
                else f"I am {'an' if role[1][0].lower() in 'aeiou' else 'a'} {role[1][0].lower()}{role[1][1:]}"
            )
    for skipped in range(3):
        parts = words.split(" ", skipped)
        if len(parts) <= skipped or not all(
            re.fullmatch(
                r"(?:hi|hey|yo|oh|omg|lol|guys|ok|well|ugh|so|btw|fyi|tbh|yeah|yes|yep|nope|no|sorry|update|and|but|also)\W*",
                part,
                re.I,
            )
            for part in parts[:skipped]
        ):
            break
        rest = parts[-1][0].lower() + parts[-1][1:]
        verb = re.match(rf"{ADVERBS}(\w+) \S", rest)
        if _BARE_BE.match(rest) and not re.search(r" (?:is|are|can|recipes?|ideas|options)\b", rest):
            return f"I am {'a ' * bool(re.match('big|huge|massive|lifelong|fan', rest))}{rest}"
        if verb and re.fullmatch(r"(?!\w*thing|during|morning|evening)\w{2,}ing", verb[1]):
            if re.match(rf"{ADVERBS}\w+ (?:up|at|to|in|for|out|off|an?|my|the|with)\b", rest) and not _FINITE.search(
                rest
            ):
                return f"I am {rest}"
        if (kin := _BARE_KIN.match(rest)) and (is_verb(kin[1]) or kin[1].endswith(("s", "ed"))):
            return f"my {rest}"
        if verb and verb[1] == "been":
            return f"I have {rest}"
        if rest.startswith("born "):
            return f"I was {rest}"
        if re.match(r"(?:was )?diagnosed ", rest):
            return f"I was {rest.removeprefix('was ')}"
        if _BARE_PRESENT.match(rest) or (
            verb
            and is_past(verb[1])
            and (
                is_verb(verb[1])
                or (re.match(rf"{ADVERBS}\w+ (?:my|the|an?|in my)\b", rest) and not _FINITE.search(rest))
            )
            and verb[1] not in ("put", "set", "cut", "split", "did", "was", "were", "given", "done")
        ):
            return f"I {rest}"
    return ""
