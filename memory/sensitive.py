"""Recognises the matters that wait for the user's consent before they are remembered. Calls no model."""

import re

_TOPICS = {
    "health": (
        r"(?:un|mis)?diagnos(?:ed|is)|disorders?|syndrome|diseases?|illness|chronic\w*|disab(?:led|ilit\w+)|symptoms"
        r"|\w{3,}(?:itis|emia|aemia|phrenia|phrenic|plegia|plegic|algia|pathy(?<!empathy)(?<!sympathy)|ectomy|oscopy)"
        r"|(?:scler|fibr|cirrh|psych|scoli|osteopor|endometri|thromb|tubercul|sten)osis|(?:lymph|melan|carcin|sarc|glauc)oma"
        r"|depress(?:ion|ed|ive)|anxiety|panic attacks?|bipolar|a[du]hd|autis\w+|asperger\w*|on the spectrum|neurodiver\w+"
        r"|ocd|c?ptsd|bpd|dys(?:lex|prax|calcul|phor)\w+|anorexi\w+|bulimi\w+|binge.eating|self.harm\w*|suicid\w+|insomnia"
        r"|mental health|(?:nervous|mental) breakdown|therap(?:y|ist)|psychiatr\w+|counsell?(?:ing|or)|rehab|sober|sobriety"
        r"|alcoholi\w+|addiction|(?:an|recovering) addict|aa meetings?|relapsed?|overdos\w+|cancer|tumou?r|chemo\w*|remission"
        r"|(?:pre)?diabet\w+|type [12]\b(?! error)|insulin|asthma\w*|inhaler|epilep\w+|seizures?|migraines?|hiv|herpes|st[di]s?"
        r"|crohn\w*|ibs|lupus|pcos|copd|(?-i:MS\b(?! [A-Zio])|AIDS)|parkinson\w*|alzheimer\w*|dementia|eczema|psoriasis|apno?ea"
        r"|long covid|\w*thyroid\w*|hypertension|blood (?:pressure|sugar)|cholesterol|tinnitus|palsy|dialysis|transplant"
        r"|(?:heart|kidney|liver|lung|medical|health|skin) (?:condition|attack|failure|problems?|issues?|murmur)|a stroke"
        r"|pacemaker|wheelchair|hearing aids?|hard of hearing|deaf|(?:legally|am|['’]m|is) blind|surgery|hospitali[sz]ed|biopsy"
        r"|pregnan\w+|miscarr\w+|abortion|ivf|infertil\w+|fertility|menopaus\w+|expecting a baby|birth control|on the pill"
        r"|medications?|meds|prescri(?:bed|ption)|anti-?(?:depressant|psychotic)s?|ssris?|\d+ ?mg|(?:onc|cardi|neur|ur)ologist"
        r"|\w{2,}(?:oxetine|alopram|azepam|azolam|traline|triptyline|formin|statin|pril(?<!april)|olol|sartan|apine|faxine)"
        r"|prozac|zoloft|lexapro|xanax|adderall|ritalin|vyvanse|ozempic|methadone|(?:on|takes?|taking) lithium"
        r"|(?:my|their|^) ?(?:kidneys?|liver|lungs?|pancreas|ovar(?:y|ies)|prostate)|atteinte? d\w*|souffre d\w*|leide (?:an|unter)|padezco|sufro de|krankheit|krebs|schwanger|therapie|depressi\w+|dépressi\w+|enceinte|maladie|diabète|embarazada|enfermedad|depresión"
        r"|ansiedad|cáncer|grávida|diagnos\w*ti\w*[aoé]r?t?|депресси\w+|диабет\w*"
    ),
    "sexuality": (
        r"gay|lesbian|bi-?sexual|(?:am|['’]?m|is|as) (?:bi|ace|straight(?! ?\w))|(?:pan|a|homo|hetero|demi)sexual|queer|lgbt\w*"
        r"|trans(?:gender|sexual|man|woman)?(?![- ]fat)|non-?binary|gender-? ?(?:fluid|identity)|intersex|came out (?:to|as)"
        r"|(?:come|coming) out (?:to|as)|closeted|in the closet|sex life|sexual\w*|polyamor\w+|hrt|attracted to (?:\w+ )?(?:(?:wo)?men|guys|girls|boys)|same-sex"
        r"|schwul|lesbisch|lesbiana|lesbienne|homosexuel\w*"
    ),
    "religion": (
        r"muslim|islam|(?<!called )(?<!named )(?<!name is )(?<!call me )christian(?:ity)?|catholic\w*|protestant|evangelical|baptist"
        r"|methodist|lutheran|anglican|orthodox|mormon|quaker|jehovah\w*|jew(?:ish)?|judaism|hindu\w*|buddhis\w+|sikh\w*|jain"
        r"|pagan|wiccan|baha['’]?i|atheis\w+|agnostic|religio\w+|church|mosque|synagogue|gurdwara|(?:to|at) (?:the )?temple"
        r"|(?:to|attends?) mass|pray(?:s|ing|ers?)?|ramadan|shabbat|sabbath|bapti[sz]\w+|hijab|(?:believes? in|faith in) god|my faith"
        r"|katholi\w+|evangelisch|muslimin|musulm[aá]n\w*|catholique|cat[oó]lic[oa]|jüdisch|jui(?:f|ve)|jud[ií][oa]"
    ),
    "politics": (
        r"vot(?:e[sd]?|ing) (?:for|against|labour|green|tory|leave|remain|(?-i:[A-Z])\w+)|\w+ voter|democrats?|republicans?|tor(?:y|ies)"
        r"|(?:a|am|['’]m|is|very|pretty|quite|lifelong|staunch) (?:conservative|liberal(?! arts)|progressive)|socialis[tm]|communis[tm]"
        r"|marxist|anarchist|libertarian|(?:left|right)-? ?(?:wing|leaning)|leans? (?:left|right)|leftist|far-? ?(?:left|right)|maga"
        r"|political(?:ly| views?| party| beliefs?)|(?:labour|green|conservative|liberal|democratic|workers['’]?) party|pro-(?:life|choice)"
        r"|trade union|union (?:member|rep)\w*|(?:joined|member of) (?:the|a|my) (?:\w+['’]? )?union|campaign(?:s|ed|ing)? for|canvass\w+"
        r"|lib dems?|(?-i:SNP|SPD|CDU|CSU|AfD|FDP|BJP|GOP|PSOE)|partei|partido|parti (?:socialiste|communiste)"
    ),
    "origin": (
        r"ethnicit\w+|ethnically|(?:am|['’]m|is|as a) (?:black|white|asian|latin[oax]|hispanic|roma|indigenous)(?! belt)"
        r"|mixed-? ?race|biracial|undocumented|asylum|refugee|immigration status|deport\w+|overstay\w+|my caste|dalit"
    ),
    "legal": (
        r"arrested|convict(?:ed|ion)|criminal record|felon\w*|(?:in|to|out of|from) (?:prison|jail)|(?:on )?parole|on probation"
        r"|dui|charged with|restraining order|(?:was|been|being) (?:sexually )?(?:abused|assaulted|raped)|abusive|domestic violence"
    ),
    "finances": (
        r"in debt|debts?|bankrupt\w*|salary|my income|credit score|food stamps|on (?:benefits|welfare)|evicted|gambling"
        r"|(?:earns?|makes?|owes?) (?:about |around |over )?(?:[$€£]\d|\d[\d,.]*(?:k\b| ?(?:euro|dollar|pound)))\w*"
    ),
}
_PATTERNS = {topic: re.compile(rf"(?<![^\W_])(?:{words})(?!\w)", re.IGNORECASE) for topic, words in _TOPICS.items()}
_UNSPACED = {
    "health": "抑郁|癌|糖尿病|怀孕|うつ病|確診|确诊",
    "sexuality": "同性恋",
    "religion": "基督徒|穆斯林|佛教徒",
}

# Used at once, because a reply that ignores them can do harm.
_DIETARY = re.compile(r"allerg|intoleran|co?eliac|anaphyla|gluten|lactose|halal|kosher|vegan|vegetarian", re.IGNORECASE)
# Studying or working on a matter says nothing private.
_AS_A_SUBJECT = re.compile(
    r"\b(?:stud(?:y|ies|ying)|research\w*|revis\w+|learn\w* about|(?:read|writ|teach|curious|confused)\w* about|teach\w*"
    r"|(?:exam|test|essay|thesis|paper|lecture|course|class|chapter|quiz|notes|homework|project|book|presentation)s? "
    r"(?:is )?(?:on|about|covers?)|(?:degree|phd|major\w*|speciali[sz]\w+|interested) in|explain|understand|define|mix(?:es)? up"
    r"|works? (?:as|in|at|on|with)|training (?:as|to be)|tell me about)\b(?:(?!\b(?:I|my|me|and|but|because)\b)[^,;]){0,45}$",
    re.IGNORECASE,
)
_AS_A_TRADE = re.compile(r" (?:nurse|ward|research\w*|biology|studies|history|exam|class|course|student|unit)\b", re.I)
_PERSONAL = re.compile(
    r"\b(?:i|im|ive|my|we|our|myself|ich|mein\w*|je|j['’]ai|mon|soy|tengo|estoy|mi|sou|tenho|sono|я|меня)\b|我|私"
    r"|(?<!tell )(?<!give )(?<!show )(?<!help )(?<!quiz )(?<!to )(?<!for )\bme\b|\bas an?\b"
    r"|^\W*(?:just |recently )?(?:got|been|was|diagnosed|started|on|came|voted|converted)\b",
    re.IGNORECASE,
)


def sensitive_topic(text: str) -> str:
    """The private matter that a message discloses about its writer or their people, or "". A mere question is none."""
    for sentence in re.split(r"(?<=[.!?。])\s+|\n", text):
        if _PERSONAL.search(sentence) and (topic := topic_of_fact(sentence)):
            return topic
    return ""


def topic_of_fact(fact: str) -> str:
    """The private matter in words that are already known to be about a person, or ""."""
    for topic, pattern in _PATTERNS.items():
        for match in pattern.finditer(fact):
            before, after = fact[max(0, match.start() - 90) : match.start()], fact[match.end() : match.end() + 20]
            dietary = topic == "health" and is_dietary(fact) and re.match("diagnos|disease|disorder", match[0], re.I)
            if not (dietary or _AS_A_SUBJECT.search(before) or _AS_A_TRADE.match(after)):
                return topic
    return next((topic for topic, words in _UNSPACED.items() if re.search(words, fact)), "")


def is_dietary(text: str) -> bool:
    return bool(_DIETARY.search(text))
