"""Decides whether a statement is about the speaker's life, and so worth keeping, or only about the conversation."""

import re

from memory.learning.dates import TIME_PHRASE
from memory.learning.words import ADVERBS, BEINGS, is_past, is_verb, pattern
from memory.sensitive import topic_of_fact

_PREDICATE = pattern(
    rf"(?:I|we) (?P<helpers>{ADVERBS}(?:(?:am|are|was|were|have(?= {ADVERBS}(?:been|\w+ed|got\w*|had|lost|taken|given"
    r"|become|grown|gone|made|read|seen|found|begun|bought|left|quit|won|met|kept|fallen|heard|done|known|thought|sold"
    rf"|understood|broken)\b)|had been|been|do(?= not| {ADVERBS}(?:love|like|enjoy|have|prefer))|did(?= not)|will|would"
    rf"|can|cannot|could|should|may|might|must|be|used to|tend to|keep(?= \w+ing)) {ADVERBS})*)(?P<rest>.+)"
)
_OF_THE_MIND = pattern(
    r"(?:think|thought|guess|suppos|wonder|imagin|mean|meant|see|agree|disagree|underst(?:an|oo)d|know|knew|hop|bet"
    r"|doubt|assum|believe(?! in)|appreciat(?!e (?:the \w+ of |[^,]*?(?-i:[A-Z])|(?:an? )?good ))|thank|apologi[sz]|ask|say|said|hear|heard|reckon|expect(?!ing an? )|forg[eo]t"
    r"|remember|recall|notic|reali[sz]|suspect|gather|wish|promis|consider|figur|swear|admit|mention|ponder|kid|jok"
    r"|get(?:ting)?(?= (?:it|that|the|what|why|how|an? error|this|confused|lost))|(?:read|learn|learnt|found|saw)"
    r"(?:ed|ing)?(?= (?:that|somewhere|out|an? (?:article|lot|post|video)|about|so much|something))|look(?:ing)?(?= for)"
    r"|search|typ|click|past|upload|attach|check|test|feel(?= (?:like|that|as))|updated?(?= my)|follow(?= (?:you|that|the)))"
    r"(?:e?[ds]?|ing)\b"
)
_WISH = pattern(
    r"(?:want|need|like(?= to)|love(?= to)|hop|try|tri|plan|plann|aim|intend|decid|going(?= to))(?:e?d?|ing)\b"
)
_GOAL = pattern(
    r"\w+ (?:on \w+ing|to (?:become|be an? |study|learn (?!about|more|what|why|how (?!to))|move|get (?:into|fit|married|an? "
    r"(?:job|dog|cat|degree))|work (?:as|in|at|abroad)|pass|run an? |lose|travel|visit|apply|retire|quit|start an? |major"
    r"|go (?:to (?!bed|sleep|the)|vegan|veg)|save|cut (?:down|back|out)|eat (?:less|more)|avoid|improve my|switch|take up"
    r"|give up|stop \w+ing|have kids|open an? |write an? (?:novel|book)))"
)
_MOMENTARY = pattern(
    r"(?:an? (?:bit|little|tad) |too |pretty |super |feeling |getting |doing (?=well|good|fine|great|ok))*(?:tired|sleepy"
    r"|bored|hungry|starving|thirsty|fine|good(?! at)|great(?! at)|well|ok|okay|alright|sorry|afraid(?! of)|sure|unsure"
    r"|certain|curious|confused|puzzled|glad|happy|pleased|grateful|thankful|back(?! (?:in|at|to))|here|there|done|ready|stuck"
    r"|lost|busy|late|early|wrong|right|aware|impressed|amazed|surprised|intrigued|excited|nervous|worried|sad|stressed|upset"
    r"|angry|annoyed|frustrated|exhausted|anxious|overwhelmed|cold|hot|serious|set|all set|off|out|up|home|in a (?:hurry|rush)"
    r"|about to|convinced|interested (?:to|in (?:know|hear|how|what|why|learning (?:more|about)))|dying|new here|having"
    r" (?:an? )?(?:\w+ )?(?:trouble|issues?|problems?|day|time|fun|lunch|dinner|breakfast)|an? (?:idiot|fool|mess|human))\b"
)
_OF_THE_TASK = pattern(
    r"(?:(?:an?|the|some|no|one|two|three|another|this|few|couple of|\d+) )*(?:\w+ ){0,2}?(?:questions?|ideas?|doubts?|problems?"
    r"|issues?|errors?|bugs?|feeling|clue|point|request|favou?r|list|array|function|string|variable|table|file|dataframe|code"
    r"|script|program|query|equation|triangle|answers?|solution|results?|output|guess|mistake|bad|apologies|understanding"
    r"|thoughts?|opinion|view|mind|brain|head|tastes?|preferences?|goodness|god|gosh|pleasure|turn|message|prompt|attempt"
    r"|reasoning|approach|concern|curiosity|minutes?|moment|second|time|day|morning|conversation|chat|discussion)\b(?! (?:job|shift|care))"
)
_POINTING = pattern(
    r"(?:\w+ )(?:(?:\w+ing|be|about|to|into|with|by|of|in|on|at|for|really|all) ){0,3}(?:(?:our (?:\w+ )?(?:chat|conversation|discussion|talk)|it|that|this|these|those|them|him|his|her|their|its|such|the same|the (?:way|idea|sound|thought"
    r"|answer|example|analogy|explanation|first|second|last))\b)"
)
_LIFE_EVENT = pattern(
    r"(?:moved|relocated|emigrated|started|began|begun|finished|completed|graduated|adopted|rescued|bought|sold|joined|quit"
    r"|left|passed|failed|won|lost|broke|broken|grew|grown|born|raised|switched|changed|became|become|turned|retired|married"
    r"|divorced|enrolled|signed|landed|accepted|promoted|hired|fired|laid off|diagnosed|stopped|dropped|transferred|studied"
    r"|majored|lived|worked|played|loved|enjoyed|hated|liked|adored|preferred|wanted|struggled|developed|discovered|fallen|fell"
    r"|(?:took|taken|picked|gave|given|split) up|(?:went|gone) (?:vegan|veg|off|back to)|got(?:ten)? (?!it|that|the (?!job)|an? (?:error|question))"
    r"|traded|swapped|replaced|upgraded|launched|opened|founded|published|qualified|earned|inherited|built|ran (?:an?|my|the) |handed in my (?:notice|resignation|thesis)"
    r"|made (?:it )?(?:(?:in|on)to )?the (?:[\w-]+ ){0,3}(?:team|squad|finals?|list|cut|band|orchestra|cast)|defended|resigned|proposed|stepped down|withdr[ae]wn?|closed (?:my|the|our)"
    r"|had (?:an? )?(?:baby|surgery|operation|accident)|found (?:myself|an? new))"
)
_UNDER_WAY = pattern(
    r"(?:studying|learning|working (?!through|on (?:an? |the |some )?(?:problem|exercise|question))|training|moving|living"
    r"|taking|doing (?:an?|my)|preparing|revising|saving|getting (?:married|into|an? (?:dog|cat|puppy|kitten))|expecting|applying|teaching"
    r"|majoring|starting|enjoying|loving|finding myself|leaning|struggling|retiring|graduating|switching|dating|raising|recovering"
    r"|staying|volunteering|pursuing|renovating|(?:writing|building|planning) (?:my|an? (?:\w+ )?(?:novel|book|screenplay|memoir|thesis|app|trip|wedding|house|game))"
    r"|(?:reading|watching|playing|visiting|listening to) ['\"]?(?-i:[A-Z]))"
)
_ABILITY = pattern(
    r"(?:stand|eat|have|drink|swim|drive|speak|read|play|cook|code|ride|afford|digest|tolerate|bear|walk|hear)\b"
)
_TRIFLE = pattern(
    r"(?:ate|had (?:\w+ ){0,3}(?:lunch|dinner|breakfast)|slept|woke|tried|try|talk|chat|be back|let|come back|go(?:ing)? to (?:bed|sleep))\b"
)
_REPORTS = pattern(
    r"\b(?:says?|said|asks?|asked|thinks?|thought|told|tells?|claims?|wonders?|wants? (?:me|us)|would|might|could|should)\b"
)
_WHEN = pattern(rf"\b(?:{TIME_PHRASE})\b")
_OCCASION = pattern(
    r"\b(?:exams?|test|interview|finals|deadline|appointment|presentation|wedding|audition|viva|trip|match|surgery)\b"
)


def is_lasting(statement: str) -> bool:
    if re.search(r"\byour?s?\b|\b(?:if|unless)\b", statement, re.IGNORECASE) or len(statement) > 400:
        return False
    if owned := re.match(r"(?:my|our) (.+)", statement, re.IGNORECASE):
        return _is_lasting_of_theirs(owned[1])
    if not (parts := _PREDICATE.match(statement)):
        return not re.match(r"(?:it|that|this|these|those|they|which|his|her|their)\b", statement, re.IGNORECASE)
    if statement.lower().startswith("we ") and re.search(
        r"\b(?:should|can|could|need|must|all|might|times|world|era|society)\b", statement
    ):
        return False  # people in general
    return _is_lasting_of_oneself(set(parts["helpers"].lower().split()), parts["rest"])


def _is_lasting_of_theirs(words: str) -> bool:
    if not any(is_verb(word) or word.endswith(("s", "ed")) for word in words.split()[1:]) or len(words.split()) < 2:
        return False
    if re.match(rf"(?:\w+ ){{0,2}}{BEINGS}\b", words, re.IGNORECASE):
        return not _REPORTS.search(words)
    if re.match(r"favou?rite ", words, re.IGNORECASE):
        return not re.search(r"\b(?:is|was) (?:that|this|it)\b", words)
    subject = re.split(r" (?:is|are|was|were|has|have|does|did|will|keeps)\b", words)[0]
    passing = re.search(r"\b(?:not (?:work|run|load|compil)\w*|crash\w*|killing me|wrong|due$|is$)", words)
    return not (_OF_THE_TASK.match(subject) or _REPORTS.search(words) or passing)


def _is_lasting_of_oneself(helpers: set[str], rest: str) -> bool:
    verb, dated = rest.split()[0].lower(), bool(_WHEN.search(rest))
    is_state = bool(helpers & {"am", "are", "was", "were", "been", "be"})
    habit = bool(helpers & {"always", "never", "keep", "often", "usually"})
    if "used" in helpers:
        return not _POINTING.match(rest) and (
            not _OF_THE_MIND.match(rest) or bool(re.search(r"\bI (?:lik|lov|enjoy)", rest))
        )
    if "would" in helpers and ("rather" in helpers or verb == "prefer"):
        return not _POINTING.match(rest)
    if _WISH.match(rest) and not (verb in ("like", "love") and "would" not in helpers):
        if habit and verb == "want" and not _POINTING.match(rest) and not rest.startswith("want to "):
            return True
        return bool(_GOAL.match(rest)) or (verb == "going" and dated and not _TRIFLE.match(rest))
    if helpers & {"would", "could", "should", "may", "might", "must"} or _TRIFLE.match(rest):
        return False
    if _OF_THE_MIND.match(rest):
        return habit and bool(re.match(r"(?:forget|underst|get)\w* (?!it|that|this)\w", rest))
    if is_state and _MOMENTARY.match(rest):
        return bool(_OCCASION.search(rest)) and (dated or " my " in rest)
    if _POINTING.match(_WHEN.sub("", rest)) and not (is_state and re.match(r"an? |called", rest)):
        return False
    if len(rest.split()) == 1 and not is_state:
        return bool(re.fullmatch(r"smoke|drive|swim|drink|knit|run|paint|meditate|graduated|retired|vape|cycle", verb))
    if helpers & {"can", "cannot"}:
        return bool(_ABILITY.match(rest))
    if "will" in helpers:
        return dated or bool(_UNDER_WAY.match(rest))
    if verb == "have":
        return dated if rest.startswith("have to ") else not _OF_THE_TASK.match(rest[5:])
    if is_state and verb.endswith("ing"):
        return dated or "been" in helpers or bool(_UNDER_WAY.match(rest))
    if (is_past(verb) and not is_state) or helpers & {"did", "was", "were"}:
        named = bool(re.search(r" ['\"]?[A-Z]\w", rest))
        return bool(_LIFE_EVENT.match(rest) or topic_of_fact(rest)) or dated or named or habit
    return verb != "feel" or bool(topic_of_fact(rest))
