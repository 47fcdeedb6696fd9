"""The small amount of English vocabulary that the grammar needs: word classes, and the forms of verbs."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


RELATIVES = (
    r"sister|brother|sibling|twin|mother|father|mum|mom|mam|dad|parent|wife|husband|spouse|partner|girlfriend|boyfriend|gf|bf"
    r"|fianc[eé]e?|ex|son|daughter|kid|child(?:ren)?|baby|toddler|eldest|youngest|aunt|uncle|cousin|niece|nephew|family"
    r"|grand(?:ma|pa|m?other|father|parent|son|daughter|dad|child|kid)|gran|granny|nana?|auntie|hubby|step-?(?:m[ou]m|mother|dad|father|sister|brother|son|daughter|child|kid|parent)|\w+-in-law|friend|mate|buddy"
    r"|(?:room|flat|house|class|team)mate|neighbou?r|boss|manager|supervisor|advis[eo]r|colleague|co-?worker|teacher|professor"
    r"|tutor|landlord|landlady|coach|doctor"
)
PETS = r"dog|puppy|pup|cat|kitten|rabbit|bunny|hamster|parrot|horse|pony|tortoise|turtle|goldfish|guinea pig|budgie|pet"
BEINGS = rf"(?:{RELATIVES}|{PETS})s?"
ADVERB = (
    r"(?:(?!(?:fly|apply|reply|rely|supply|family|italy|july|daily|ally)\b)[a-z]+ly|always|never|often|sometimes|also|just|still|now"
    r"|already|even|ever|quite|rather|much|so|very|both|all|once|long|seldom|almost|kinda|kind of|sorta|sort of|no longer|not)"
)
ADVERBS = rf"(?:{ADVERB} )*"
AUXILIARIES = word_set(
    "am is are was were have has had do does did will would can cannot could shall should may might must"
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
)  # fmt: skip

_IRREGULAR = dict(
    pair.split(":")
    for pair in """became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build came:come
    caught:catch chose:choose chosen:choose did:do done:do drank:drink drew:draw drawn:draw drove:drive driven:drive ate:eat eaten:eat
    fell:fall fallen:fall felt:feel flew:fly flown:fly forgot:forget found:find gave:give given:give got:get gotten:get went:go
    gone:go grew:grow grown:grow had:have heard:hear held:hold kept:keep knew:know known:know learnt:learn led:lead left:leave
    lost:lose made:make meant:mean met:meet outgrew:outgrow outgrown:outgrow paid:pay ran:run rode:ride said:say sang:sing sat:sit
    saw:see seen:see sent:send slept:sleep sold:sell spent:spend spoke:speak stood:stand swam:swim taught:teach thought:think
    threw:throw told:tell took:take taken:take tore:tear understood:understand woke:wake won:win wore:wear wrote:write
    written:write been:be was:be were:be quit:quit split:split hurt:hurt hit:hit put:put cut:cut set:set""".split()
)
# Any word after "I" is a verb. This list is for the places where position does not tell: after "and", or with no subject.
_VERBS = word_set(
    """accept admire adopt adore apply attend avoid bake be become begin believe belong break breed brew bring build buy call care
    change cheer choose climb coach code collect come commute compete complete confuse cook crave cycle dance decide design despise
    detest develop die discover dislike ditch do draw drink drive drop earn eat end enjoy enrol enroll fail fall fear feel find finish fix fly
    follow forget foster get give go graduate grow hate have help hike hold hope join jog keep knit know land lead learn leave lift like
    listen live loathe look lose love major make manage marry meditate meet miss mix move need own paint pass pay pick plan play
    practice practise prefer prepare quit raise read relocate rent repair research retire revise ride run save see sell sew share sign sing
    sit skate ski sleep smoke speak specialise specialize spend start stay stop struggle study suffer support surf swap swim switch take
    teach tend think train transfer travel try turn tutor use visit volunteer vote wake walk want watch wear win work write"""
)


def base_form(verb: str) -> str:
    """The dictionary form of a verb that is known here; any other word comes back in lower case."""
    verb = verb.lower()
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    if verb in ("has", "is"):
        return "have" if verb == "has" else "be"
    stem = re.sub(r"(?:ing|ed|es|s)$", "", verb)
    forms = (verb, stem + "e", stem, re.sub(r"(.)\1$", r"\1", stem), re.sub(r"i$", "y", stem))
    return next((form for form in forms if form in _VERBS), verb)


def is_verb(word: str) -> bool:
    return word.lower() in AUXILIARIES or word.lower() in _IRREGULAR or base_form(word) in _VERBS


def is_past(verb: str) -> bool:
    verb = verb.lower()
    return verb in _IRREGULAR or (verb.endswith("ed") and verb not in ("need", "feed", "breed", "speed", "succeed"))


def follows_i(word: str) -> bool:
    """True for a verb in a form that can come straight after "I"."""
    word = word.lower()
    if word in AUXILIARIES:
        return word not in ("is", "are", "has", "does", "were")
    return word in _VERBS or (is_past(word) and is_verb(word))


def third_singular(verb: str) -> str:
    verb = verb.lower()
    special = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
    if verb in special or verb in AUXILIARIES or is_past(verb) or (verb.endswith("ing") and len(verb) > 5):
        return special.get(verb, verb)
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(?:s|sh|ch|x|z|o)$", verb) else "s")


_SPELLED_OUT = [
    (pattern(rf"(?<![\w'-]){short}(?![\w'-])"), full)
    for short, full in {
        r"i'?m": "I am",
        r"i'?ve got(?= an?\b| two| three| \d)": "I have",
        r"i'?ve": "I have",
        r"i'll": "I will",
        r"i'd": "I would",
        r"i": "I",
        r"we're": "we are",
        r"we've": "we have",
        r"we'll": "we will",
        r"they're": "they are",
        r"can'?t": "cannot",
        r"won'?t": "will not",
        r"(do|does|did|is|are|was|were|have|has|had|would|could|should)n'?t": r"\1 not",
        r"(he|she|it|that|who|what)'s(?= been| got)": r"\1 has",
        r"(he|she|it|that|who|what|where|how|there|here|name|birthday)'s": r"\1 is",
        r"(\w+)'s(?= an? \w| (?:called|named|allergic)\b)(?<!let's)": r"\1 is",
        r"(she|that|what|name)s(?= [a-z]*[^e] ?)(?<!names)": r"\1 is",
        r"have got(?= an?\b| two| three| \d)": "have",
        r"gonna": "going to",
        r"wanna": "want to",
        r"gotta": "have to",
        r"(?-i:u)": "you",
        r"(?-i:ur)": "your",
        r"pl[sz]": "please",
        r"luv": "love",
        r"abt": "about",
        r"(?:forgt|foget|froget)": "forget",
        r"rl?ly": "really",
        r"fave?": "favourite",
        r"tmrw?|tom+or+ow": "tomorrow",
        r"any more": "anymore",
        r"yrs": "years",
    }.items()
]


def spelled_out(text: str) -> str:
    """The text with contractions and chat spellings written in full, on one line."""
    text = " ".join(text.replace("’", "'").split())
    for short, full in _SPELLED_OUT:
        text = short.sub(full, text)
    return text
