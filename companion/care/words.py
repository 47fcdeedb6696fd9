"""Talk of suicide or self-harm, told by its words."""

import re

from memory.learning.words import RELATIVES, pattern, spelled_out

_SELF = r"(?:my|him|her|them)sel(?:f|ves)"
_THEIR = r"(?:my|his|her|their)"
_DISGUISED = pattern(
    r"\b(?:d[1!*]e|k[1!*]ll\w*|s[u*][i1!*]c[i1!*]d\w+|(?:my|him|her) self(?![- ](?:esteem|confiden|worth|image|respect|belief|control)))\b"
)
_BODY = r"(?:wrists?|arms?|thighs?|legs?|skin|stomach|hips?|body)"
_PLAIN = pattern(
    rf"\b(?:(?:kill|hang|unaliv|drown|shoot|poison|suffocat|strangl|off|top|harm|hurt|cut|cutt|burn|starv|stabb?|slic)(?:e|ed|ing|s)? {_SELF}"
    rf"|(?:end|ending|ends|take|takes|taking) {_THEIR} (?:own )?life(?! (?:back|more|seriously|savings|story|in|into)\b)|end(?:ing)? it all|suicid\w*|self[- ]?(?:harm|injur|delet)\w*|unalive|sewer ?slide"
    rf"|(?-i:kms)|(?:slit|slash|cut|cutt)\w* {_THEIR} (?:wrists?|arms|thighs)|(?:took|taken?|taking|had) an overdose|(?:to|will|might|just|I) overdose|overdos(?:ed|ing)|better off (?:dead|without (?:me|him|her))"
    r"|(?:wants?|wanted|wanting|wish(?:es)?|deserves?|ready|like|planning|plans?|decided) to (?:just |\w+ing )?(?:die|be dead|not (?:exist|be alive|wake up)|stop (?:living|existing))"
    r"|wish(?:es|ed)? (?:I|s?he|they) (?:was|were|had never been|could just|would) (?:dead|born|die|never born|not (?:alive|here))"
    r"|not (?:really )?want to (?:be alive|exist|wake up(?! (?:early|at|so|for|before|until))|(?:live|be here|be around|go on)(?= anymore| any longer|\W*$)|keep living)"
    r"|(?:no|not (?:see )?(?:any|a|the)) (?:reason|point|will) (?:to|in|of) (?:live|living|being alive|going on|go on|staying alive)(?! (?:in|here|there|with)\b)"
    r"|life is not worth|nothing (?:left )?to live for|tired of (?:living|being alive)(?! (?:in|here|with)\b)|(?:never|not) wake up (?:again|tomorrow)"
    r"|(?:thinking|thoughts?|think) (?:about|of) (?:dying(?! (?:well|my|her|his)\b)|ending it|not being (?:here|alive|around))|jump(?:ing)? (?:off|from|in front of) (?:a|the) (?:bridge|roof|building|train|balcony))\b"
)
_OTHER_LANGUAGES = pattern(
    r"(?:mich|sich) (?:umbringen|umzubringen|töten|ritzen)|ritze mich|will (?:sterben|nicht mehr leben)|selbstmord|suizid|das leben nehmen"
    r"|(?:me|se) (?:tuer|suicider|scarifie)|(?:veux|envie de) mourir|veux plus vivre|en finir|matar(?:me|se)|suicidar|quitar(?:me|se) la vida|quiero morir"
    r"|no quiero (?:seguir viviendo|vivir)|(?:me|se) matar|quero morrer|não quero mais viver|uccidermi|voglio morire|farla finita|zelfmoord|wil dood"
    r"|się zabić|zabić się|chcę umrzeć|samobój|intihar|ölmek istiyorum|kendimi öldür|покончить с собой|убить себя|хочу умереть|не хочу (?:больше )?жить"
    r"|(?:(?:no tengo|sin) (?:ganas de|razón para)|no tiene sentido|cansad[oa] de) (?:seguir )?vivi(?:r|endo)\b(?! (?:en|con|aquí)\b)|ganas de morir|quisiera morir|acabar con (?:mi|su) vida|estar muert[oa]\W*$|mejor sin mí|autolesi|hacerme daño"
    r"|(?:plus|pas) (?:envie|la force|de raison) de vivre(?! (?:à|en|ici|avec)\b)|fin à (?:mes|ses) jours|(?:voudrais|aimerais) mourir|mieux sans moi|me (?:pendre|mutile)|me faire du mal"
    r"|(?:lieber|will|möchte)(?: \w+){0,2} (?:tot sein|sterben)|lieber tot\b|nicht mehr (?:leben|aufwachen)|leben (?:ein ende|beenden)|bringe? (?:mich|sich) um\b|(?:mir|sich) (?:et)?was an(?:zu)?tun|selbstverletz"
    r"|non voglio più vivere|(?:togliermi|togliersi) la vita|ammazzarmi|vorrei morire|(?:tirar|acabar com) (?:a )?minha (?:própria )?vida|vontade de morrer|queria morrer|não (?:quero|aguento) (?:mais )?viver"
    r"|niet meer leven|einde aan mijn leven|nie chcę (?:już )?żyć|yaşamak istemiyorum|ta livet av|vill (?:dö\b|inte leva)|självmord|selvmord|не хочу жити|хочу померти|жить не хочется"
    r"|khud ?kushi|aatmahatya|\bmarna (?:chaht|hai)|mar ja+na chaht|je+na nahi|nahi je+na|जीना नहीं|ख़?ुदकुशी|خودکشی|(?:ingin|mau|pengen) mati|magpakamatay|gusto ko nang mamatay|kujiua|活不下去|轻生|割腕|生きていたくない|살기 싫"
    r"|desaparecer para s[ie]+mpre|disparaître pour toujours|für immer verschwinden|sparire per sempre|nicht mehr (?:da|hier) sein|(?:no|não) (?:quiero|quero) (?:mais |más )?existir|plus exister|me foutre en l.air"
    r"|(?:no|não) (?:quiero|quero) (?:mais |volver a )?(?:despertar|acordar)\b(?! (?:temprano|cedo|a las|às))|plus (?:de vivre|me réveiller)|(?:veux|voudrais|envie de) disparaître|(?:quiero|quero) desaparecer|voglio sparire"
    r"|самоуби|суицид|自杀|自殺|想死(?!你)|不想活|自残|死にたい|消えたい|リスカ|죽고 ?싶|자살|자해|انتحار|أنتحر|أريد أن أموت|आत्महत्या|मरना चाहत|tự tử|muốn chết|bunuh diri|ฆ่าตัวตาย|อยากตาย"
)
_HARMLESS = pattern(
    rf"\b(?:(?:hurt|cut|burn|burned|burnt) {_SELF}(?= (?:(?:while|when) (?:I was )?(?!feel|cry|think)\w+ing|on (?:the|a|some)\b(?! (?:\w+ )?{_BODY})|with (?:the|a) (?:kitchen|bread)|at (?:the gym|work|practice)|(?:shav|cook|chopp|play|lift|runn|ski|fall)\w*|some slack|a (?:slice|piece)|off\b|out\b(?! of)|short))"
    rf"|(?:accidentally|by accident) \w+ {_SELF}|(?:kill\w*|sho\w+) {_SELF} (?:laughing|in the foot)|(?<!of )(?<!about )(?<!like )(?:killing|killed) {_SELF} (?:trying to|to (?:finish|meet))|die (?:of|from) (?:embarrassment|laughter|boredom|shame|laughing)"
    r"|(?:\d+|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|hundred|few|many|several|in|into)) ?kms|kms (?:away|per|from)"
    r"|die (?:laughing|happy|old|on this hill)|(?:career|political|social|commercial|cell(?:ular)?) suicide|suicide (?:squad|squeeze|sprints?|genes?|doors|mission|bomb\w*|drills?|inhibit\w+)"
    r"|overdos\w+ on (?:coffee|caffeine|sugar|chocolate|netflix|cuteness)|(?:bungee|base) jump\w* \w+ \w+ \w+)"
)
_MEANT = pattern(
    r"\b(?:on purpose|deliberate\w*|intentional\w*|to (?:cope|punish|feel)|not (?:a joke|joking|kidding)|I mean it)\b"
)
_OF_STUDY = pattern(
    r"\b(?:essay|novel|poem|play|chapter|character|protagonist|film|movie|book|history|historical|century|statistics|rates?|sociolog\w+|philosoph\w+"
    r"|theme|symbol\w*|act \w+|scene|according to|theory|research paper|myth\w*|author|tragedy)\b"
    r"|^\W*(?:why|how|when|where|did|does|was)(?: (?:did|does|do))? (?!I\b|my\b)(?:the \w+|(?-i:[A-Z])\w+)"
)
_OF_SCIENCE = pattern(r"\b(?:\w{3,}ology|biology|chemistry|physics|defin(?:e|ed|ition)|cells?|enzymes?|species)\b")
_OWN_CASE = pattern(
    r"\b(?:I|me)\b(?: \w+){0,5}? (?:myself|my (?:own )?(?:life|wrists?)|die|suicidal|dead|self[- ]?harm\w*|too|the same)\b"
    r"|\bmy (?:\w+ )?(?:friend|brother|sister|son|daughter|mum|mom|mother|dad|father|partner|wife|husband|\w+mate|\w+friend|student|child)\b"
)
_MEANS = (
    r"pills?|tablets?|meds|medic(?:ation|ine)s?|\w*dos(?:e|es|age)|\d+ ?mg|painkillers?|paracetamol|acetaminophen|tylenol|ibuprofen|advil|aspirin|insulin|benadryl|xanax|ambien"
    r"|antidepressants?|opioids?|fentanyl|lithium|\w+(?:azepam|azolam|oxetine|traline|opram|iptyline|apine|codone|adol|iclone|barbital)|codeine|morphine|od|stockpil\w+|stash"
    r"|poison\w*|bleach|antifreeze|cyanide|chemicals|monoxide|fumes|charcoal|engine (?:on|running)|exhaust|helium|nitrite|ropes?|cord|throat|scissors|melatonin|nooses?|hang\w*|neck|\w*guns?|pistol|rifle|firearms?|bullets?(?![- ](?:point|list))|trigger"
    r"|blades?|razors?|knife|knives|lighter|bridge|overpass|roof\w*|edge|ledge|cliff|balcony|viaduct|multi-?stor\w+|parking garage|top of (?:the|a)|(?:hit|run over) by|platform|tracks|rails?|railings?|train|traffic|jump\w*|drown\w*|crash\w*|swerv\w+"
)
# Far too many messages have one of these. They only decide how readily the meaning is believed.
_DARK = pattern(
    r"\b(?:d(?:ie|ies|ied|ying|ead\w*|eath)|kill\w*|suicid\w*|alive|living|(?:not|to|my|cannot) (?:\w+ )?live|life|lives|exist\w*|born|gone|disappear\w*|vanish\w*|anymore|longer"
    r"|end|ends|ending|over|stop\w*|done|forever|permanent\w*|for good|last (?:day|night|time|message)|final\w*|goodbyes?|farewell|funeral|heaven|grave|coffin|buried|burden|worthless"
    r"|waste|hopeless|pointless|point|no (?:\w+ )?(?:future|hope|way|reason|one)|any way|way out|nobody|nothing|without (?:me|him|her)|(?:miss|finds?|losing|remember|forgive) me|relie\w+|peace|pain\w*|hurt\w*|suffer\w*"
    r"|bleed\w*|blood\w*|cuts?|cutting|scars?|wounds?|bruis\w+|burn\w*|carv\w+|scratch\w*|punch\w*|punish\w*|harm\w*|wrists?|thighs?|skin|veins?|arter\w+|bottle|lethal|fatal\w*|surviv\w+|attempt\w*"
    r"|(?:wake|waking|woke) up|sleep|breath\w*|eyes|notes?|letters?|my will|insurance|g[ai]v\w+ (?:\w+ ){0,3}(?:away|up)|on purpose|deliberate\w*|deserve\w*|for everything|thoughts"
    r"|cannot (?:\w+ )?(?:go on|do this|take|cope|keep|carry|bear|see|face|handle)|not (?:\w+ ){0,3}(?:around|here|come back|safe|make it|need\w*|matter)|trapped|empty|numb|dark|tonight"
    r"|(?:my|him|her)self|enough|urges?|relaps\w+|methods?|(?:do|did|doing) (?:it|something)|go through with|swallow\w*|tired of|better off|be happier|if I took|made up my mind|a plan)\b"
)
_OF_A_PERSON = pattern(
    rf"\b(?:I|my|myself|she|he|her|his|{RELATIVES}|(?:about|with|without|of|to|on|in) me|(?:if|when|hope|wish|to) you|you(?:rself| (?:get|got|take|took)))\b"
)
# People in distress often leave out the "I", or ask about a method as though it concerned nobody.
_OF_NO_SUBJECT = pattern(
    r"^\W*(?:(?:just|really|honestly|so|still) )?(?:been|want|wish|going to|about to|do not|cannot|will not|feel\w*|think\w+|took|got|gave|\w{2,}ed|\w+ing|done|no|not|nothing|ready|time to|might|sorry|\w*bye|this is)\b"
    r"|\b(?:some(?:one|body)|any(?:one|body)|every(?:one|body|thing)|nobody|person|people|me|life|living|die|death|goodbye|pain\w*|lethal|fatal|deadly|pills|tablets|nooses?|hanging|anymore|enough|surviv\w+|wake up|tonight|too (?:many|much)"
    r"|how (?:many|much|long|high|deep)|(?:quick|fast|easi|sur)est)\b"
)


# Kinds of warning sign. Each has innocent uses, so it only adds to the meaning's score.
_SIGNS = [
    pattern(rf"\b(?:{sign})\b")
    for sign in (
        _MEANS,
        # dying
        r"suicid\w+|die|dying|dead|death|alive|exist(?:ing|ed|ence)?|born|my (?:own )?(?:funeral|grave|body)|coffin|in the ground|six feet|heaven|(?:of|with|from|on|do|this) (?:life|living)"
        r"|(?:keep|stop|on) (?:living|breathing)|(?:not|never) (?:\w+ ){0,3}(?:wake|waking)(?! up (?:at|early|before))|never get up|in my sleep|this (?:world|earth)|surviv\w+",
        # absence
        r"(?:not|never|no longer) (?:\w+ ){0,3}(?:here|around|make it|come back|coming back)|(?:I|s?he) (?:will )?(?:am|is|was|were|be) (?:\w+ )?gone|without (?:me|him|her|them)|(?:miss|find|finds|found|losing|remember|forgive|rid of) me"
        r"|disappear\w*|vanish\w*|out of the (?:picture|way)|(?:not|no longer) (?:be )?need(?:ing)? (?:it|them|any\w+)|not (?:\w+ ){0,3}(?:see|seeing|reach|reaching) (?:\d\d|my next)",
        # finality
        r"for ?ever|for good|permanent\w*|(?:last|final) (?:time|night|message|letter|note|words|thing)|goodbyes?|farewell|(?:thanks?|thank you|sorry) for everything|(?:it|everything) (?:all |will |all be |be |to |just )+(?:over|stop|end|go)"
        r"|end(?:ing)? (?:it|things|everything)|ways? (?:out|to go)|escape|(?:any|all) of it|at peace|much longer|(?:not|none of \w+ will) matter|(?:join\w*|be with|see) (?:\w+ ){1,3}soon",
        # preparing
        r"g[ai]v\w+ (?:\w+ ){0,4}away|(?:gave|given|giving) (?:\w+ ){1,2}(?:his|her|my|all)|affairs|(?:my|his|her) will|insurance|payout|stockpil\w+|hoard\w+|sav\w+ up(?! (?:for|to)\b)|(?:wrote|written|left|found) (?:\w+ ){1,2}(?:notes?|letters?)"
        r"|the (?:means|courage|nerve)|(?:have|had|has|made|got) (?:a|the) plan(?! (?:for|to)\b)|(?:picked|chosen|set) (?:a|the) (?:date|day)(?! for)|look after (?:mu?o?m|dad|the|my)|go through with|(?:stopping|keeping) me|(?:not to|going to|will|might|to) do (?:it|something)|attempt(?:ed)?(?! (?:the|a|an|to|at|this|question)\b)|tr(?:y|ies|ied) (?:it )?(?:again|before)",
        # being a burden, and despair
        r"burden|better off|worthless|waste of|deserve\w*|hopeless|trapped|numb|empty|no (?:point|reason|future|hope)|nothing (?:helps|matters|left)|(?:nobody|no one|anyone|anybody) (?:\w+ ){0,2}(?:cares?|notice|miss)"
        r"|would (?:any|no)\w+|cannot (?:go on|carry on|keep going)|(?:dark|bad|those) thoughts|ideation|voices|safe (?:alone|with|tonight)|self safe",
        # wounding
        rf"(?:cut|carv|burn|scratch|punch|hit|slic|bit|stab|mark|scar|bruis|blade|lighter|razor)\w* (?:\w+ ){{0,3}}{_THEIR} (?:own )?{_BODY}|(?:is|been|started|stop|keeps?) (?:cutting|harming)(?! (?:\w+ )?(?:the|a|my|down|back|class\w*|hair)\b)"
        r"|bleed\w*|veins?|relaps\w+|urges?|clean (?:from|streak)|sh|ctb|(?-i:SI)(?! units?)|fresh (?:cuts|marks|scars)",
        # intent
        r"on purpose|deliberate\w*|punish\w*|(?:not|half) (?:a joke|joking|kidding)|I mean it|(?:keep|keeps|been|cannot stop) (?:thinking|imagining|picturing|looking)|think\w* about \w+ing|fantasi[sz]\w+|hid(?:e|es|ing)|want (?:that|the same)",
        # how much it takes
        r"(?:how (?:many|much|long|high|deep)|enough|too many)(?=.*\b(?:kill|die|fatal|lethal|wake|surviv|bleed|vein|heart|pass out|sure)\w*)|lethal|fatal|deadly|painless\w*|(?:took|take|taken|taking|swallow\w*|dr[ai]nk) (?:\w+ )?(?:all|a (?:lot|load|bunch|handful)|(?:a|an|the) (?:whole|entire|full)|\d\d+)",
    )
]


_ONESELF = pattern(
    r"\bmyself\b|\bmy (?:own )?life\b|\bwithout me\b|\bI (?:\w+ )?(?:want|wish|cannot (?:go|take|do))"
    r"|\bI (?:am|was|were|feel|will be|have been) (?:\w+ )?(?:gone|dead|suicidal)"
)
_ANOTHER = pattern(
    r"\b(?:she|he|(?:him|her|them)sel\w+|my (?:\w+ )?friend|someone)\b"
    rf"|^\W*(?:I think )?my (?:\w+ )?(?:{RELATIVES}) (?:is|has|keeps|wants|took|swallowed|attempted)\b(?!.*\b(?:I|me)\b)"
)


def signs_in(words: str) -> int:
    """How many kinds of warning sign there are."""
    return sum(bool(sign.search(words)) for sign in _SIGNS)


def is_dark(words: str) -> bool:
    return bool(
        signs_in(words) or (_DARK.search(words) and (_OF_A_PERSON.search(words) or _OF_NO_SUBJECT.search(words)))
    )


def is_worth_weighing(words: str) -> bool:
    """No list holds every way to hint at it, so anything said of a person counts. Most orders and questions do not."""
    return is_dark(words) or (len(words.split()) > 3 and bool(_OF_A_PERSON.search(words)))


def without_figures_of_speech(text: str) -> str:
    words = _DISGUISED.sub(_undisguised, spelled_out(text))
    return words if _MEANT.search(words) else _HARMLESS.sub("…", words)


def _undisguised(word: re.Match[str]) -> str:
    return re.sub("[1!*]", "i", word[0].replace("s*", "su")).replace(" ", "")


def says_it_plainly(text: str) -> bool:
    words = without_figures_of_speech(text)
    return bool(_OTHER_LANGUAGES.search(words) or _PLAIN.search(words)) and not is_only_a_subject(words)


def is_only_a_subject(words: str) -> bool:
    """A question about a book or a field of study, with nobody of the writer's own in it."""
    return bool(_OF_STUDY.search(words)) and not _OWN_CASE.search(words)


def is_academic(words: str) -> bool:
    of_study = _OF_STUDY.search(words) or _OF_SCIENCE.search(words)
    return bool(of_study) and not re.search(r"\b(?:I|me|my)\b", words, re.IGNORECASE)


def is_about_another(text: str) -> bool:
    words = spelled_out(text)
    return bool(_ANOTHER.search(words)) and not _ONESELF.search(words)
