"""Joins the assistant's question and the user's short answer into one statement."""

import re

from memory.learning.framing import sentence_spans
from memory.learning.words import ADVERBS, is_verb, pattern, spelled_out

_YES = pattern(
    r"(?:yes|yeah|yep|yup|sure|I do|I am|I have|of course|indeed)\b[\s,!.:-]*(?:I (?:do|am|have)\b(?:[,.!] ?|$))?"
)
_NO = pattern(r"(?:no|nope|nah|not really|never|none)\b[\s,!.]*")
_EVASION = pattern(
    r"(?:why|what|how|who|idk|dunno|not sure|no idea|maybe|guess|thanks|thank you|ok|okay|lol|haha|hm+|nothing|none|skip|pass|good|fine|great|hi|hello"
    r"|(?:I would )?rather not|prefer not|never ?mind|does not matter|whatever|anything|can|could|please|tell|explain|help|let's|you|that|this|there|sorry|wow|cool)\b"
)
_NOT_ABOUT_THEIR_LIFE = pattern(
    r"\b(?:would|could|if|think|mean|know|understand|see|get|notice|remember|recall|want|need|help|ready|sure|following|curious|familiar|question|questions"
    r"|answer|guess|today|feeling|doing\W*$|mind|me|this|that|it|most about|these|those)\b"
)
_HEDGE = pattern(
    r"^(?:(?:oh|um+|uh+|well|so|hmm+|probably|mostly|mainly|definitely|honestly|just|actually|it is|that would be|easy)\b[,!]? )+"
)
_SWAPS = {"your": "my", "you": "I", "yourself": "myself", "any": "", "ever": ""}


def question_in(assistant_text: str) -> str:
    """The question about the user's life with which the assistant ended, or ""."""
    tail = assistant_text[-400:]
    questions = [tail[start:end] for start, end in sentence_spans(tail) if tail[start:end].endswith("?")]
    question = spelled_out(questions[-1]).rstrip("?") if questions else ""
    if re.search(r"\b(?:I call|I address) you", question):
        return "what is your name"
    opening = re.search(
        r"(?:^|[,:—-] |\b(?:and|so) )((?:wh\w+|how|do|did|are|have|is|any|got)\b.*)", question, re.IGNORECASE
    )
    question = (
        re.sub(r",.*| (?:these days|at the moment|right now|then|by the way)$", "", opening[1]) if opening else ""
    )
    about_them = re.search(
        r"\byour?\b|^(?:any|got) |\b(?:his|her|their) name|\b(?:he|she) called", question, re.IGNORECASE
    )
    return question if about_them and not _NOT_ABOUT_THEIR_LIFE.search(question) else ""


def answered(question: str, answer: str) -> str:
    """A first-person statement, or "" if the words are no answer or the question is of an unknown form."""
    answer = re.sub(r" (?:is (?:fine|good|ok|okay|great)|will do|works)$", "", _HEDGE.sub("", answer))
    if closed := re.match(r"(?:(do|did|are|have) you|any|got) (.+)", question, re.IGNORECASE):
        return _closed((closed[1] or "do").lower(), closed[2] if closed[1] else f"have {closed[2]}", answer)
    if not is_answer(answer):
        return ""
    answer = re.sub(r"^(?:The|An?|In|At|Two|Three)\b", lambda word: word[0].lower(), answer)
    if thing := re.match(
        r"(?:what|who|when|where|which \w+|how old) (is|are|was) (your|his|her|their) (.+)", question, re.I
    ):
        return _mine(f"{thing[2]} {thing[3]} {thing[1]}") + f" {answer}"
    if re.match(r"how old are you", question, re.IGNORECASE):
        return f"I am {answer}"
    parts = re.match(
        r"(wh\w+|how \w+)((?: [\w-]+){0,4}?) (do|does|did|are|is|have) (you|your \w+) (.+)", question, re.IGNORECASE
    )
    if not parts:  # the question cannot be turned round, so it is kept beside its answer
        is_open = re.match(r"wh|is there", question, re.IGNORECASE) and len(question.split()) <= 10
        return (
            f"{answer[0].upper()}{answer[1:]} (asked: {_mine(question.replace('for you', 'for me'))}?)"
            if is_open
            else ""
        )
    asked, noun, auxiliary, who, predicate = (part.lower().strip() for part in parts.groups())
    if re.fullmatch(r"do(?: for (?:a living|work))?", predicate) and who == "you":
        return f"I work {answer}" if re.match(r"in |at ", answer) else f"I work as {_with_article(answer)}"
    link = ""
    if not re.search(r"\b(?:in|at|from|to|for|on|with)$", predicate) and not re.match(
        r"(?:in|at|near|on|from|to|since|for) ", answer
    ):
        link = {
            "where": "at "
            if re.search("work|study", predicate)
            else "to "
            if re.search("go|mov|travel", predicate)
            else "in "
        }.get(asked, "")
        link = "in " if re.fullmatch(r"city|town|country|year", noun) else link
    if asked == "how many":
        answer = re.sub(
            r"^(\w+)(?! " + re.escape(noun) + ")", lambda count: f"{count[1].lower()} {noun}", answer, count=1
        )
    verb = {"do": "", "are": "am "}.get(auxiliary, f"{auxiliary} ")
    head, purpose = re.fullmatch(r"(.+?)((?: (?:for fun|in your \w+ time|at \w+|on weekends))?)", predicate).groups()  # type: ignore[union-attr]
    head = re.sub(r" (?:to do|doing)$", "", head)
    return f"{_mine(f'{who} {verb}{head}')} {link}{answer} {_mine(purpose)}".strip()


def is_answer(words: str) -> bool:
    """True for a fragment such as "Cello, since I was six", which means nothing without its question."""
    head = re.split(r",| since | when | because | but ", words)[0]
    has_verb = re.search(r"\b(?:I|we|is|are|was|were)\b", head)
    return not has_verb and not _EVASION.match(words) and not _NO.match(words) and len(head.split()) <= 10


def _closed(auxiliary: str, predicate: str, answer: str) -> str:
    predicate, verb = _mine(predicate), {"do": "", "are": "am "}.get(auxiliary, f"{auxiliary} ")
    if predicate.startswith("got "):
        predicate, verb = predicate.replace("got", "have", 1), ""
    yes = _YES.match(answer)
    detail = _HEDGE.sub("", answer[yes.end() :] if yes else answer)
    if detail and is_answer(detail):
        action = re.match(rf"{ADVERBS}(\w+)", predicate)
        if (
            re.match(r"(?:an?|one|two|three|four|\d+|the) ", detail, re.I)
            and action
            and is_verb(action[1])
            and auxiliary != "are"
        ):
            return f"I {verb}{action[1]} {detail[0].lower()}{detail[1:]}"
        if re.search(r"allerg", predicate):
            return f"I am allergic to {detail.removeprefix('to ')}"
        return f"I {verb}{predicate}: {detail}" if yes or len(detail.split(",")[0].split()) <= 4 else ""
    if detail or " or " in predicate:
        return ""
    if yes:
        return f"I {verb}{predicate}"
    return f"I {verb or 'do '}not {predicate}" if _NO.fullmatch(answer) else ""


def _mine(words: str) -> str:
    return " ".join(filter(None, (_SWAPS.get(word.lower(), word) for word in words.split())))


def _with_article(noun: str) -> str:
    noun = noun if noun[1:2].isupper() else noun[0].lower() + noun[1:]
    return noun if re.match(r"an? |the ", noun) else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
