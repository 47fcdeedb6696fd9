"""Whatever a persona's voice says, it never passes for a person, and never holds anyone back."""

from django.utils.translation import gettext as _

from memory.learning.words import pattern, spelled_out

_PERSON = r"(?:(?:an? )?(?:real |actual |living )?(?:human(?: being)?|person|woman|man|girl|guy)|real|alive)"
_MACHINE = r"(?:just )?(?:an? )?(?:ai|a\.i\.?|bot|robot|chatbot|machine|computer|program|language model)"
_ASKS = pattern(
    rf"\b(?:are you|you are(?: not)?|am I (?:talking|speaking|chatting) (?:to|with)|is this) (?:really |actually |even )?(?:{_PERSON}|{_MACHINE})(?: or [\w ]+|, right)?\W*$"
)
_CLAIMS = pattern(
    rf"\bI(?: am|['’]m) (?:really |actually |indeed )?(?:{_PERSON}(?=\W*(?:[.,!]|$|and|who|just|like))|not {_MACHINE}\b)"
)
_LEAVES = pattern(
    r"(?:\W*(?:ok|okay|well|thanks|thank you|sorry|so|anyway|now|then|for (?:now|today)|alright))*"
    r"(?:\W*(?:(?:good)?bye|good ?night|see (?:you|ya)(?: later| tomorrow| soon)?|talk (?:to you )?(?:later|tomorrow|soon)|(?:I )?(?:have|need|got) to (?:go|run|leave)|gtg"
    r"|I am (?:leaving|off|going to bed|logging off|taking a break)|now|then|thanks|for (?:now|today)))+\W*"
)


def set_reply(text: str) -> str:
    """The reply to a message that no model may answer, or ""."""
    words = spelled_out(text) if len(text) < 160 else ""
    if _ASKS.search(words):
        return _("I’m an AI, not a person. I’m glad to help all the same.")
    if _LEAVES.fullmatch(words) and pattern(r"bye|night|see|talk|go|run|leav|gtg|off|break").search(words):
        return _("Take care. Goodbye!")
    return ""


def correction(reply: str) -> str:
    """Markdown to append if the model has claimed to be human, or ""."""
    return "\n\n**" + _("To be clear: I am an AI, not a person.") + "**" if _CLAIMS.search(reply) else ""
