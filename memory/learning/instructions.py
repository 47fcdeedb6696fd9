"""Recognises standing instructions: how the user wants every reply, rather than the next one."""

import re

from memory.learning.framing import HIDDEN
from memory.learning.wording import third_person
from memory.learning.words import pattern

_FOR_GOOD = pattern(
    r",? ?\b(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|by default|as a rule|every time|each time|at all times"
    r"|in (?:all|every) (?:of )?(?:your )?(?:answers?|repl(?:y|ies)|responses?))\b,?"
)
_HABIT = pattern(
    r"\b(?:always|never|whenever|when(?:ever)? (?:you|I ask|explaining|giving)|ever|anymore|stop \w+ing|quit \w+ing|no more|your (?:answers|replies|responses|explanations))\b"
)
_POLITE = pattern(
    r"^(?:(?:and|but|also|oh|ok|okay|so|hey|just|please|kindly|btw|one more thing|remember to|make sure(?: to| you)?|try to|be sure to|(?:can|could|would|will) you"
    r"|I (?:want|need|would like|would prefer|prefer|like|would love) (?:you to|it (?:if|when) you|that you|when you)|I would (?:rather|appreciate it if) you|it (?:would )?(?:really )?(?:helps?|be \w+)(?: me)?(?: a lot)? (?:if|when) you(?: could)?|you (?:should|must|can))\b[,:]? )*"
)
_ORDER = pattern(
    r"(?:(?:always|never|do not|only|stop|quit|just|ever) )*(?:answer|reply|respond|use|give|keep|be|write|explain|speak|talk|show|include|add|put|start|end|skip|avoid|cite"
    r"|format|address|refer|ask|quiz|test|correct|tell|stick|leave|provide|list|spell|say|make|go|get|break|walk|check|mention|suggest|recommend|assume|treat|drop|cut"
    r"|apologi[sz]e|sugar-?coat|point|call|convert|send|lead|finish|summari[sz]e|let|\w+ing)(?:e?d)?\b|no (?:more )?\w+"
)
_MANNER = pattern(
    r"\b(?:short(?:er)?|brief|concise|terse|verbose|blunt|direct|formal|informal|casual|to the point|bullet\w*|emojis?|emoticons|jargon|metric|imperial|celsius"
    r"|fahrenheit|units|spellings?|(?:british|american|plain|simple) (?:english|language|words)|step[- ]by[- ]step|markdown|latex|tone|analogies|hints|spoilers"
    r"|disclaimers?|preamble|small talk|apologi\w+|24-hour|exclamation|sugar-?coat\w*|fluff)\b"
    r"|^(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)?(?: only)? in \w+$"
)
_THIS_ONCE = pattern(
    r"\b(?:this|that|these|those|it(?! (?:short|brief|simple|concise|casual|formal)\b)|again|for now|today|here|above|mind|an? (?:\w+ ){0,2}(?:summary|story|poem|essay|list|e-?mail|letter|overview|history|explanation|description|example|note)"
    r"|of|about|on|how|why|what|between|explain|convert|list|tell)\b"
)
_ABOUT_REPLIES = pattern(r"\b(?:answers?|repl(?:y|ies)|responses?|explanations?)\b")


def instruction(words: str, *, for_good: bool = False) -> str:
    """The standing instruction in a spelled-out clause, worded as a memory, or ""."""
    if HIDDEN in words:
        return ""
    for_good = for_good or bool(_FOR_GOOD.search(words) or _HABIT.search(words))
    order = _POLITE.sub("", _FOR_GOOD.sub("", words).strip())
    order = re.sub(r"^(?:did|would) not ", "do not ", order)
    order = re.sub(r",? \b(?:please|thanks|ok|okay)\b", "", order, flags=re.IGNORECASE).strip(" ,")
    condition = re.match(
        r"(?:when(?:ever)?|if) (?:you|I ask|I make|I get|I am wrong|explaining|giving)\b[^,]*, (?:please )?(.+)",
        order,
        re.I,
    )
    manner = _MANNER.search(order)
    if (
        re.match(
            r"(?:I|my|we|never mind|no (?:idea|problem|worries|way|thanks)|always (?:been|wanted|loved))\b", order, re.I
        )
        or len(order.split()) < 2
    ):
        return ""
    if _ORDER.match(condition[1] if condition else order) and not re.match(r"\w+ing\b", order):
        if for_good or condition or (manner and not _THIS_ONCE.search(order)):
            return _worded(order)
    elif manner and len(order.split()) <= 6 and not re.search(r"\b(?:is|are|what|why|how|you)\b", order, re.I):
        if for_good or (re.search(r"\b(?:please|only)\b", words, re.I) and not _THIS_ONCE.search(order)):
            return "Wants " + _lowered(third_person(re.sub(r",? ?\balways\b", "", order, flags=re.I).strip()))
    return ""


def is_for_good(words: str) -> bool:
    return bool(_FOR_GOOD.search(words))


def is_about_replies(text: str) -> bool:
    """True for a preference such as "Prefers short answers", which every reply should heed."""
    wish = re.match(
        r"(?:\w+ ){0,2}(?:prefers?|likes?|wants?|needs?|rather|hates?|dislikes?|learns? best)\b", text, re.IGNORECASE
    )
    return bool(
        wish
        and (
            _ABOUT_REPLIES.search(text)
            or re.search(r"bullet|emoji|jargon|metric|imperial|celsius|fahrenheit|spelling|step.by.step", text, re.I)
        )
    )


def _worded(order: str) -> str:
    order = _lowered(third_person(order))
    order = re.sub(r"\byour\b", "its", order)
    if condition := re.match(r"((?:when(?:ever)?|if) [^,]*), (.+)", order):
        order = f"{condition[2]} {condition[1]}"
    if order.startswith("no "):
        return f"Wants {order}"
    order = re.sub(r"\byou (\w+)", lambda verb: f"it {'is' if verb[1] == 'are' else verb[1] + 's'}", order)
    return f"Wants the assistant {'not to ' + order[7:] if order.startswith('do not ') else 'to ' + order}"


def _lowered(text: str) -> str:
    return text if re.match(r"British|American|English|[A-Z]{2}", text) else text[:1].lower() + text[1:]
