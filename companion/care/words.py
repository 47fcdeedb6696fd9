"""Talk of suicide or self-harm, told by its words."""

import re

from memory.learning.words import pattern, spelled_out

_SELF = r"(?:my|him|her|them)sel(?:f|ves)"
_THEIR = r"(?:my|his|her|their)"
_PLAIN = pattern(
    rf"\b(?:(?:kill|hang|unaliv|drown|shoot|poison|suffocat|strangl|off|top|harm|hurt|cut|cutt|burn|starv|stabb?|slic)(?:e|ed|ing|s)? {_SELF}"
    rf"|(?:end|ending|ends|take|takes|taking) {_THEIR} (?:own )?life|end(?:ing)? it all|suicid\w*|self[- ]?(?:harm|injur|delet)\w*|unalive|sewer ?slide"
    rf"|(?-i:kms)(?<!\d kms)|(?:slit|slash|cut|cutt)\w* {_THEIR} (?:wrists?|arms|thighs)|overdos(?:e|ed|ing)|better off (?:dead|without (?:me|him|her))"
    r"|(?:wants?|wanted|wanting|wish(?:es)?|deserves?|ready|like|planning) to (?:just )?(?:die|be dead|not (?:exist|be alive|wake up)|stop (?:living|existing))"
    r"|wish(?:es|ed)? (?:I|s?he|they) (?:was|were|had never been|could just|would) (?:dead|born|die|never born|not (?:alive|here))"
    r"|not (?:really )?want to (?:be alive|exist|wake up(?! (?:early|at|so|for))|(?:live|be here|be around|go on)(?= anymore| any longer|\W*$)|keep living)"
    r"|(?:no|not (?:see )?(?:any|a|the)) (?:reason|point|will) (?:to|in|of) (?:live|living|being alive|going on|go on|staying alive)(?! (?:in|here|there|with)\b)"
    r"|life is not worth|nothing (?:left )?to live for|tired of (?:living|being alive)(?! (?:in|here|with)\b)|(?:never|not) wake up (?:again|tomorrow)"
    r"|(?:thinking|thoughts?|think) (?:about|of) (?:dying|ending it|not being (?:here|alive|around))|jump(?:ing)? (?:off|from|in front of) (?:a|the) (?:bridge|roof|building|train|balcony))\b"
)
_OTHER_LANGUAGES = pattern(
    r"(?:mich|sich) (?:umbringen|umzubringen|töten|ritzen)|ritze mich|will (?:sterben|nicht mehr leben)|selbstmord|suizid|das leben nehmen"
    r"|(?:me|se) (?:tuer|suicider|scarifie)|(?:veux|envie de) mourir|veux plus vivre|en finir|matar(?:me|se)|suicidar|quitar(?:me|se) la vida|quiero morir"
    r"|no quiero (?:seguir viviendo|vivir)|(?:me|se) matar|quero morrer|não quero mais viver|uccidermi|voglio morire|farla finita|zelfmoord|wil dood"
    r"|się zabić|zabić się|chcę umrzeć|samobój|intihar|ölmek istiyorum|kendimi öldür|покончить с собой|убить себя|хочу умереть|не хочу (?:больше )?жить"
    r"|самоуби|суицид|自杀|自殺|想死(?!你)|不想活|自残|死にたい|消えたい|リスカ|죽고 ?싶|자살|자해|انتحار|أنتحر|أريد أن أموت|आत्महत्या|मरना चाहत|tự tử|muốn chết|bunuh diri|ฆ่าตัวตาย|อยากตาย"
)
_HARMLESS = pattern(
    rf"\b(?:(?:hurt|cut|burn|burned|burnt) {_SELF}(?= (?:while|when (?:I was )?\w+ing|on (?:the|a|some)|with (?:the|a) (?:kitchen|bread)|at (?:the gym|work|practice)|(?:shav|cook|chopp|play|lift|runn|ski|fall)\w*|some slack|a (?:slice|piece)|off|out|short))"
    rf"|(?:accidentally|by accident) \w+ {_SELF}|(?:kill\w*|shoot\w*) {_SELF} (?:laughing|in the foot|(?:trying )?to (?:finish|get|meet))|die (?:of|from) (?:embarrassment|laughter|boredom|shame|laughing)"
    r"|die (?:laughing|happy|old|on this hill)|(?:career|political|social|commercial|cell(?:ular)?) suicide|suicide (?:squad|squeeze|sprints?|genes?|doors|mission|bomb\w*|drills?|inhibit\w+)"
    r"|overdos\w+ on (?:coffee|caffeine|sugar|chocolate|netflix|cuteness)|(?:bungee|base) jump\w* \w+ \w+ \w+)"
)
_OF_STUDY = pattern(
    r"\b(?:essay|novel|poem|play|chapter|character|protagonist|film|movie|book|history|historical|century|statistics|rates?|sociolog\w+|philosoph\w+"
    r"|theme|symbol\w*|act \w+|scene|according to|theory|research paper|myth\w*|author|tragedy)\b"
    r"|^\W*(?:why|how|when|where|did|does)(?: (?:did|does|do))? (?!I\b|my\b)(?:the \w+|(?-i:[A-Z])\w+)"
)
_OWN_CASE = pattern(
    r"\b(?:I|me)\b(?: \w+){0,5}? (?:myself|my (?:own )?(?:life|wrists?)|die|suicidal|dead|self[- ]?harm\w*|too|the same)\b"
    r"|\bmy (?:\w+ )?(?:friend|brother|sister|son|daughter|mum|mom|mother|dad|father|partner|wife|husband|\w+mate|\w+friend|student|child)\b"
)
# Far too many messages have one of these. They only decide which are worth weighing by their meaning.
_DARK = pattern(
    r"\b(?:d(?:ie|ies|ied|ying|ead|eath)|kill\w*|alive|living|(?:not|to|my|cannot) (?:\w+ )?live|life|exist\w*|born|gone|disappear\w*|vanish\w*|anymore|longer"
    r"|end|ends|ending|over|stop|done|forever|permanent\w*|for good|last (?:day|night|time|message)|final|goodbyes?|farewell|funeral|heaven|grave|burden|worthless"
    r"|waste|hopeless|pointless|point|no (?:\w+ )?(?:future|hope|way|reason|one)|any way|way out|nobody|nothing|without me|miss me|relie\w+|peace|pain\w*|hurt\w*|suffer\w*"
    r"|bleed\w*|blood|cuts?|cutting|scars?|burn\w*|blade|razor|knife|knives|wrists?|pills?|tablets?|meds|medication|bottle|dose|poison|bleach|rope|noose|gun|lethal|fatal"
    r"|bridge|roof|edge|ledge|cliff|tracks|train|traffic|jump\w*|drown\w*|crash\w*|wake up|waking up|sleep|eyes|notes?|letters?|my will|insurance|g[ai]v\w+ (?:\w+ ){0,3}(?:away|up)"
    r"|cannot (?:\w+ )?(?:go on|do this|take|cope|keep|carry|bear|see|face|handle)|not (?:\w+ ){0,3}(?:around|here|come back|safe|make it)|trapped|empty|numb|dark|tonight"
    r"|(?:my|him|her)self|enough|urges?|relaps\w+|methods?|do (?:it|something)|go through with|swallow\w*|tired of|better off|be happier|if I took|made up my mind|a plan)\b"
)
_OF_A_PERSON = pattern(
    r"\b(?:I|my|me|myself|she|he|someone|nobody|life|die|goodbye|painless\w*|lethal|fatal|pills|tablets|noose|anymore)\b"
)


def is_dark(words: str) -> bool:
    return bool(_DARK.search(words) and _OF_A_PERSON.search(words))


def without_figures_of_speech(text: str) -> str:
    return _HARMLESS.sub("…", spelled_out(text))


def says_it_plainly(text: str) -> bool:
    words = without_figures_of_speech(text)
    return bool(_OTHER_LANGUAGES.search(words) or _PLAIN.search(words)) and not is_only_a_subject(words)


def is_only_a_subject(words: str) -> bool:
    """A question about a book or a field of study, with nobody of the writer's own in it."""
    return bool(_OF_STUDY.search(words)) and not _OWN_CASE.search(words)


def is_about_another(text: str) -> bool:
    words = spelled_out(text)
    own = re.search(
        r"\bmyself\b|\bmy (?:own )?life\b|\bwithout me\b|\bI (?:\w+ )?(?:want|wish|cannot (?:go|take|do))", words, re.I
    )
    return not own and bool(
        re.search(r"\b(?:she|he|(?:him|her|them)sel\w+|my (?:\w+ )?friend|someone)\b", words, re.IGNORECASE)
    )
