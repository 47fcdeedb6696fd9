"""Facts that are given in passing, or by a turn of phrase, restated plainly."""

import re

from memory.learning.words import ADVERB, ADVERBS, BEINGS, pattern

PEOPLES = pattern(
    r"..(?:ish|ese|ican|ian|ist|ic)$|^(?:French|Dutch|German|Greek|Swiss|Thai|Welsh|Czech|Muslim|Hindu|Sikh|Black|White|Okay|Fine|Good|Back|Vegan|\w+(?:ani|aqi|eli|shi|ean|yan))$"
)
_NAME = r"(?-i:[A-ZÀ-Þ])[\w'-]+(?: (?-i:[A-ZÀ-Þ])[\w'-]+){0,2}"
_COUNT = r"(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|twenty|thirty|forty)"
_UNTIL_PAUSE = r"(?=$|,| (?:I|we|is|are|has|have|and|but|so|there|taught|means|keeps)\b)"
_NO_POINTER = r"(?!(?:it|that|this|these|those|which|you)\b)"

# These say what the whole clause means.
_IDIOMS = {
    rf"^(?:{ADVERB},? )?{_NO_POINTER}(.+?) (?:is|are|has|have) {ADVERBS}(?:become |(?:taken over|replaced .+?|overtaken .+?) as )?"
    r"my (?:new |current |all-time )?favou?rite ([\w -]+?)(?: now| these days| of all time)?$": r"my favourite \2 is \1",
    r"^(?:my|our|the) ((?:\w+ )??\w+)(?:'s| is| are| has| got| has been| was)(?: now| long)? (?:gone|sold|history|stolen|scrapped)"
    r"(?:,.*| now)?$": r"I no longer have the \1",
    rf"(?:^|, )({_NAME}) is (?:now )?(?:my |our )?(?:new )?home(?: now| these days)?$": r"I live in \1",
    r"^my (.+) days are (?:over|behind me|done)$": r"I have stopped \1",
    rf"\bI (?:have|got|have got) a new ((?:favou?rite )?\w+)(?:[,:]| called| named) ({_NAME})$": r"my \1 is now \2",
    rf"\b(?:I|we) (?:have )?(?:changed|switched|updated) (?:my|our) (?!major|degree|course|mind)((?:\w+ )??\w+) to ({_NAME})": r"my \1 is now \2",
    rf"^({_NAME}) (?:just |has )?(?:let me go|fired me|sacked me|laid me off|made me redundant)": r"I no longer work at \1",
    r"^(?:(?:I|we) )?(?:have |just )*(?:replaced|swapped) (?:my|our) (?:old )?(\w+) (?:with|for) (an? .+)": r"my \1 is now \2",
    rf"^home (?:for (?:me|us) )?is (?:now )?({_NAME})": r"I live in \1",
    rf"^{_NO_POINTER}(.+?) (?:is|are) (?:an? (?:\w+ )?(?:passion|favou?rite|obsession|weakness) of mine|what I (?:most |really )?(?:enjoy|love|like))": r"I love \1",
    rf"\bwhat I (love|like|adore) (?:most )?about {_NO_POINTER}({_NAME})": r"I \1 \2",
    r"\b(?:reason|why) (I (?:\w+ly )?(?:love|adore|like|enjoy) (?!it|that|this)[^,]+)": r"\1",
    r"^(?:\w+ )?my (?:love (?:of|for) (.+?) has (?:\w+ly )?(?:fizzled|faded|worn|died|gone|cooled)|(.+?) phase is (?:\w+ )?over)": r"I no longer like \1\2",
    rf"^{_NO_POINTER}([^,]+?) (?:(?:has|have) lost (?:its|their) (?:appeal|charm|shine)|(?:just )?(?:leaves? me cold|bores? me) (?:now|these days)"
    r"|(?:just )?(?:do|does) not (?:appeal|do it for me|interest me|excite me)(?: to me)? (?:anymore|any longer|now))": r"I no longer like \1",
    r"^give me (.+ over .+?) any (?:day|time)": r"I prefer \1",
    rf"^(?:\w+,? )?nothing (?:beats|compares to|\w+ me (?:\w+ )?(?:like|than)) {_NO_POINTER}(.+)": r"I love \1",
    rf"^(?:\w+,? )?myself ({_NAME})(?:$|,| from)": r"my name is \1",
}
# These are heard only where the clause says nothing else of the user.
_IN_PASSING = {
    rf"({_NAME}),? where (?:I|we) ({ADVERBS}(?:live|have lived|have been living|grew up|was born))\b": r"I \2 in \1",
    rf"({_NAME}),? where (?:I|we) ({ADVERBS}(?:work|study|teach|have worked))\b": r"I \2 at \1",
    rf"^(?:after|with) ({_COUNT} years) (?:of )?(\w+ing .+?|(?:as|in|at) .+?){_UNTIL_PAUSE}": r"I have spent \1 \2",
    rf"\bmy ((?:\w+ )?(?:job|internship|apprenticeship|placement|degree|thesis|dissertation|phd) (?:at|as|in|on) .+?){_UNTIL_PAUSE}": r"I have a \1",
    rf"\b(?:my|our) ({_COUNT} (?:\w+ )?{BEINGS})\b": r"I have \1",
    rf"\b(?:my|our) ((?:[\w-]+ )??{BEINGS}),? ({_NAME})(?<!'s)(?<! I)\b": r"my \1 is called \2",
    r"\bmy (?:old |new )?((?-i:[A-Z][a-z]+(?: [A-Z\d][\w-]*)+|i[A-Z]\w+))(?=$|,| (?:is|are|has|keeps|will|was)\b)": r"I have a \1",
}
_IDIOM_RULES, _PASSING_RULES = (
    [(pattern(said), meant) for said, meant in one.items()] for one in (_IDIOMS, _IN_PASSING)
)

# "Shellfish gives me hives": something general, and what it does to the user.
AFFECTS_ME = pattern(
    r"(?!(?:if|when|it|that|this|these|those|they|he|she|you|the (?:\w+ )?(?:answer|example|last|first|code|question)|ok|now|just|also|then|and|so|nothing)\b)"
    rf"(?:[\w'-]+ ){{1,5}}?{ADVERBS}(?:(?:do|does|has|have) {ADVERBS})?(?:(?:gives?|makes?|helps?|keeps?|puts?|drives?|trips?|throws?|stress(?:es)?|freaks?"
    r"|calms?|relax(?:es)?|suits?|distracts?|bothers?|motivates?|gets?) me|(?:works?|worked|sticks?|stuck|click(?:s|ed)?|sinks? in|agrees?) (?:\w+ ){0,2}(?:for|with) me"
    r"|(?:is|are) (?:\w+ ){1,3}for me)\b"
)
_AVOIDED = pattern(
    r"\b(?:no|without|nothing (?:with|containing)|avoid|skip|hold|leave out|cannot (?:have|eat|do|touch))(?: any| the)? ((?:\w+ )??\w+)"
    r"(?= please|[,.;]| (?:because|as|since|though|I)\b| [-–—])|^((?:\w+ )??\w+)(?: (?:makes?|gives?) (?:me|my)\b|\?)"
)


def idiom(words: str) -> str:
    return _restated(words, _IDIOM_RULES)


def in_passing(words: str) -> str:
    return "" if re.search(r"\b(?:if|unless|wish)\b", words, re.IGNORECASE) else _restated(words, _PASSING_RULES)


def completed(said: str, sentence: str) -> str:
    """ "No sesame, I'm allergic" names its cause in another clause."""
    if re.fullmatch(rf"I am {ADVERBS}(?:allergic|intolerant)(?: to (?:it|them|that|those))?", said):
        if cause := _AVOIDED.search(sentence):
            return f"{said.split(' to ')[0]} to {cause[1] or cause[2].lower()}"
    return said


def _restated(words: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    said = next((found.expand(meant) for rule, meant in rules if (found := rule.search(words))), "")
    return re.sub(r"^I have a (?=[aeiouAEIOU])", "I have an ", said)
