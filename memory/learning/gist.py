"""Takes a memory's text apart, so that two can be compared: who, which relation, to what, and whether it still holds."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from memory.learning.wording import third_person
from memory.learning.words import ADVERBS, BEINGS, base_form, pattern, spelled_out
from search.terms import content_terms, terms

_JOB = (
    r"(?:nurse|doctor|teacher|engineer|developer|programmer|lawyer|accountant|designer|manager|analyst|\w+ologist|scientist"
    r"|chef|cook|waiter|waitress|barista|pilot|driver|plumber|electrician|carpenter|mechanic|pharmacist|dentist|vet|midwife"
    r"|paramedic|architect|consultant|journalist|librarian|professor|lecturer|researcher|\w*therapist|officer|assistant"
    r"|technician|cashier|farmer|firefighter|surgeon|translator|editor|student|intern|receptionist|\w+ worker|baker"
    r"|paralegal|solicitor|barrister|attorney|clerk|secretary|welder|machinist|builder|roofer|painter|bartender|barber|hairdresser|florist|courier"
    r"|interpreter|tutor|coach|trainer|instructor|nanny|carer|caregiver|cleaner|janitor|guard|soldier|agent|broker|banker|auditor|actuary|economist"
    r"|recruiter|marketer|sales\w+|copywriter|illustrator|photographer|tester|sysadmin|administrator|director|supervisor|surveyor|chemist"
    r"|physicist|physician|\w+ician|optometrist|hygienist|radiographer|veterinarian|freelancer|apprentice|attendant|operator|principal)\b"
)
# Each holds one value at a time. The group is the value.
_SLOTS = {
    "name": r"^(?:name is|goes by|is (?:called|named)|nickname is) (.+)",
    "home": r"(?:\b(?:live[sd]?|living|resides?|based|settled) (?:\w+ly |now |back )?(?:in|near|at|on)|^(?:now )?(?:rents|is renting|shares) an? (?:\w+ )?(?:flat|apartment|house|room|place|studio) in|^(?:has |is now )?(?:\w+ly )?"
    r"(?:moved|relocated|emigrated|shifted|immigrated|upped sticks)(?: \w+)?,?(?: from .+?)? to|^(?:new )?(?:home|address) is(?: now)?(?: in| at)?"
    r"|\b(?:bin|sind)(?: \w+){0,3}? nach(?= .+ (?:um)?gezogen)|\b(?:déménagé|emménagé|mud[éeo]i?|mudado|mudamos|trasferit[oai]|verhuisd|переехала?|przeprowadził[ae]m się)(?: \w+){0,2}? (?:à|a|para|naar|в|do)"
    r"|\b(?:wohne|lebe|habite|vivo|abito|moro|woon|bor|mieszkam|живу)(?: \w+)? (?:in|à|a|en|em|i|w|в)|住在) ?(?:an? [\w -]+? in )?+(?!an? |their |the (?:country|city|suburbs))(\S.*)",
    "employer": r"(?:\b(?:works?|working|job|position|role|started|employed|hired)(?: now| as [\w -]+?)? (?:at|for|with|by)(?= (?-i:[A-Z])| an? | the )"
    r"|\bworks? at|^(?:has )?(?:since |now |\w+ly )?(?:joined|signed with)(?= (?-i:[A-Z]))|^employer is) (.+)",
    "occupation": rf"(?:\b(?:works?|working|job|retrained|promoted|their living) (?:now )?(?:as|to)|^is(?= an? .+ (?:by (?:trade|profession)|for a living))|^(?:is|became|has become)(?: now)?(?= an? (?:[\w-]+ ){{0,2}}{_JOB})) (.+)",
    "school": r"(?:^(?:now )?(?:goes to|is (?:now )?at)(?= .*\b(?:High|School|College|University|Academy|Uni)\b)|\b(?:stud(?:ies|ying)|student|enrolled) at|attends|transferred(?: from .+?)? to) ((?-i:[A-Z]).+|the .+)",
    "subject": r"\b(?:major(?:s|ing) in|major is|(?:switched|changed) (?:their )?(?:majors?|degrees?|courses?)(?: from .+?)? to) (.+)",
    "year": r"^is (?:now )?(?:in (?:their |the )?|an? )((?:\w+[ -](?:year|grade|semester)|(?:year|grade) \d+|freshman|sophomore)\b)",
    "age": r"^(?:is|turned|has turned)(?: now)? (\d\d?)(?: years? old| now|$| on | in )",
    "birthday": r"^birthday is (.+)",
    "diet": r"(?:^(?:has |is )?(?:\w+ly |now )?(?:(?:started|begun|began|back to|(?:gone|went) back to) )?eat(?:s|ing) (?=(?:meat|chicken|beef|steak))|^(?:is|went|has (?:gone|become|been)|became|switched to(?: being)?)(?: now)?(?: an?| fully| full)? )(vegan|vegetarian|pescatarian|omnivore|meat|chicken|beef|steak)\b",
    "partnership": r"^(?:is|got|has been)(?: now)? (single|married|engaged|divorced|separated|widowed)\b",
    "car": r"^(?:(?:now )?drives|(?:has )?(?:traded|swapped|replaced) (?:in )?(?:the|their) (?:old )?car(?: in)? (?:for|with)|(?:new )?car is(?: now)?) (an? .+)",
}
_REPLY_SLOTS = {
    "length": {"short": r"short|brief|concise|terse", "long": r"long|detailed|thorough|in.depth"},
    "units": {"metric": r"metric|celsius", "imperial": r"imperial|fahrenheit"},
    "tone": {"formal": r"\bformal", "casual": r"informal|casual"},
    "spelling": {"british": r"british", "american": r"american"},
    "emoji": {"emoji": r"emoji"},
    "bullets": {"bullets": r"bullet"},
}
# Unlike the listed jobs, such a word may also name a pastime, so it counts as one only where that is what is meant.
MAY_BE_JOB = pattern(r"^is (?:now )?an? (?:[\w-]+ )?[\w-]+(?:er|or|ist|ian|smith|wright|man|ant|eer)\b(?! of)")
_SLOT_PATTERNS = {slot: pattern(source) for slot, source in _SLOTS.items()}
_WHOSE = pattern(rf"((?:(?:best|older|younger|little|big|other) )?{BEINGS})(?:'s)?(?:,? ((?-i:[A-Z])\w+))?,? (.+)")
_THING = pattern(
    r"(?:new )?((?:[\w'-]+ ){1,4}?)(?:(?:now|nowadays|these days) )?(?:is|are|was|has been|got)(?: now)? (?:(?:moved|postponed|changed) (?:to )?)?(.+)"
)
_ENDED = pattern(
    r"\b(?:no longer|anymore|any longer|used to|not \w+ these days|not (?:care for|like|enjoy) .+ (?:now|these days)|not .+ (?:in|for) (?:ages|years)|over it$)\b|^(?:has |is )?(?:\w+ly )?(?:quit|stopped|g[ai]ven? up|sold|left|dropped"
    r"|ditched|cancell?ed|(?:broken?|split) up|lost (?:interest|their)|(?:gone|went) (?:right |completely )?off|outgr[eo]wn?|gr[eo]wn? (?:out|tired)|over|done with"
    r"|(?:tired|sick|bored) of|moved (?:on|away|out)|got rid|(?:was|been|got) (?:fired|laid off|cancell?ed)|retired from|fallen out"
    r"|died|passed away|called off|stepped (?:down|back|away)|withdr[ae]wn? from|pulled out|packed in|hung up|abandoned|finished with|through with|cut out|kicked|graduated from|returned the|lost the|divorced|separated from|resigned|handed in their notice|given away|gave away|rehomed)\b"
)
_DENIED = pattern(
    rf"^{ADVERBS}(?:(?:does|is|has|can|did|will) {ADVERBS})?(?:not|never|no|cannot|hates?|dislikes?|detests?|loathes?|despises?|avoids?)\b"
)
_LIKING = pattern(
    r"\b(?:lik(?:es?|ed|ing)|lov(?:es?|ed|ing)|enjoy\w*|ador\w+|prefer\w*|into|fan|fond|keen|drawn|obsessed|passionate|hates?|dislikes?"
    r"|detests?|loathes?|despises?|stand|favou?rite|interest(?:ed)?|fascinat\w+|appreciates?)\b"
)
_HOLLOW = """user they their them themselves really very much more lately recently now currently still also always never often
usually longer anymore used use think new big huge quite super kind sort thing stuff lot again days finding found called named
like love enjoy adore prefer preferred into fan fond keen drawn obsessed passionate hate dislike detest loathe despise stand favourite
favorite interest quit stopped gave given sold left dropped ditched cancelled broke lost gone went got rid tired wants assistant please
diet up off out right absolute care trade profession earn again these not no does has have been being is was cannot"""
_BROAD = (
    "book movie film music song album theme genre topic story novel work food game show band author artist explore set"
)


@dataclass(frozen=True)
class Gist:
    whose: str  # "" for the user
    relation: str
    words: frozenset[str]  # what it is about
    slot: str
    value: frozenset[str]
    denied: bool
    ended: bool
    told: frozenset[str] = frozenset()  # the words, with the verb and whose it is
    name: str = ""  # of the other person, where the text begins with it

    @property
    def particulars(self) -> frozenset[str]:
        """Without the words that only name a category."""
        return self.words - _terms_of(_BROAD) or self.words


@lru_cache(4096)
def gist_of(text: str, *, instruction: bool = False) -> Gist:
    text = re.sub(r"^(?:the )?user(?:'s)? ", "", spelled_out(text).rstrip("."), flags=re.IGNORECASE)
    text = third_person(text) if re.match(r"(?:I|my) ", text, re.IGNORECASE) else text
    whose, name, predicate = other.groups("") if (other := _WHOSE.match(text)) else ("", "", text)
    if whose and not name:
        predicate = re.sub(
            r"^(?:now is|is now|is) (?=[A-Z][a-z]+(?: now)?$)(?!\w+(?:ish|ese|ian)\b)", "is called ", predicate
        )
    whose, ended = whose.lower(), bool(_ENDED.search(predicate))
    if ended:  # why it ended is no part of what ended
        predicate = re.split(r", (?!with)| (?:because|since|due to|after|to (?:an?|their|focus|save))\b", predicate)[0]
    denied = bool(
        _DENIED.match(predicate) or (instruction and re.search(r"\b(?:no|not|never|stop|avoid|without)\b", text))
    )
    slot, value = (
        _reply_slot(text)
        if instruction
        else _slot(re.sub(r"^used to be |^is (?:no longer|not) ", "is ", predicate, flags=re.I))
    )
    verb = re.match(
        rf"{ADVERBS}(?:(?:does|has(?= been| \w+ed)|is(?= \w+ing)|been|used to|can|cannot) {ADVERBS})*([\w-]+)",
        predicate,
        re.I,
    )
    relation = "like" if _LIKING.search(" ".join(predicate.split()[:7])) else base_form(verb[1]) if verb else ""
    relation = "want" if instruction else {"own": "have"}.get(relation, relation)
    words = _telling(predicate) - set(terms(verb[1] if verb else "")) or _telling(predicate)
    slot = f"{whose}:{slot}" if slot else ""
    return Gist(
        whose, relation, words, slot, _telling(value), denied, ended, _telling(f"{whose} {name} {predicate}"), name
    )


def _slot(predicate: str) -> tuple[str, str]:
    for slot, source in _SLOT_PATTERNS.items():
        if found := source.search(predicate):
            return slot, re.split(r",| (?:for|with|since|because|as|on|in(?= the week| \w+ \d)|after|now) ", found[1])[
                0
            ]
    thing = _THING.match(predicate)
    if thing and not re.match(rf"{ADVERBS}(?:is|has|was|does|\w+ed|\w+[^s']s)\b(?! is)", predicate, re.IGNORECASE):
        single = re.match(r"favou?rite", thing[1], re.I) or re.match(r"(?:on|at|in|due|called|an?) |\d|[A-Z]", thing[2])
        if single:
            return " ".join(terms(thing[1].replace("avorite", "avourite"))), thing[2]
    return "", ""


def _reply_slot(text: str) -> tuple[str, str]:
    for slot, values in _REPLY_SLOTS.items():
        for value, source in values.items():
            if re.search(source, text, re.IGNORECASE):
                return slot, value
    language = re.search(r"\b(?:answers?|repl(?:y|ies)|respond|speak|write|talk)\b.* in ([A-Z]\w+)", text)
    return ("language", language[1]) if language else ("", "")


def _telling(text: str) -> frozenset[str]:
    return frozenset(content_terms(text)) - _terms_of(_HOLLOW) - {"s"}


@cache
def _terms_of(words: str) -> frozenset[str]:
    return frozenset(terms(words))
