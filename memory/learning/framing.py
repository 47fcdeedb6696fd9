"""Tells the user's own voice from what they quote, paste, suppose or act out."""

import re
from collections.abc import Iterator

from memory.learning.words import pattern
from memory.secrets import secret_spans

HIDDEN = "\ufffc"  # stands for each character that must not be learned from, so that offsets still hold

_FIRST_PERSON = pattern(r"\b(?:i|im|my|me|we|our|ich|mein\w*|je|j'\w+|yo|soy|vivo|tengo|mi)\b")
_BLOCKS = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|`[^`\n]+`|^[ \t]*>[^\n]*|<(\w+)>.*?</\1>", re.S | re.M)
_QUOTATION = re.compile(
    r'"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\w)[\'‘](?:[^\'‘’]|(?<=\w)[\'’](?=\w))*[\'’](?!\w)'
)
_SENTENCE = re.compile(r"\S.*?(?:[.!?…]+[\"'”’)]*(?=\s|$)|[。！？]+|(?=\n)|$)")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e|approx|[A-HJ-Z]|(?:\w\.)+\w)\.$")

_TEXT_TASK = (
    r"translat\w+|proof-?read\w*|re-?(?:write|phrase|word)|paraphras\w+|summari[sz]\w+|tl;?dr|spell-?check|punctuat\w+|parse|conjugate"
    r"|(?:edit|fix|correct|check|improve|polish|shorten|review|grade|mark|rate|critique|analy[sz]e|continue|finish|complete|tidy|clean"
    r"|simplify|classify|read|make|turn|put|convert|solve|repeat|(?:reply|respond) to|look (?:at|over)|feedback on)(?: up)? "
    r"(?:this|these|it|the|for)|how (?:do|would|can|to) (?:i |you |u )?(?:say|spell|write)|what does (?:this|that|it)\b.{0,20}(?:mean|say)"
    r"|(?:in|into|to) (?:french|german|spanish|italian|english|japanese|chinese|latin|portuguese|russian|korean|dutch|the \w+ tense)\W*$"
    r"|(?:french|german|spanish|italian|english|japanese|chinese|latin|portuguese|russian|korean|dutch|arabic|greek|polish) (?:for|version|of)\W*$"
    r"|is (?:this|that|it) (?:\w+ )?(?:correct|right|grammatical|natural|ok)|übersetz\w+|tradu[ciz]\w+|corrig\w+|korrigier\w*"
)
_TEXT = (
    r"e-?mail|letter|message|text|paragraph|passage|sentence|phrase|line|essay|draft|poem|lyrics?|song|story|novel|article|excerpt|extract"
    r"|post|tweet|review|comment|quote|transcript|dialogue|monologue|script|bio|cv|r[eé]sum[eé]|example|sample|template|prompt|exercise"
    r"|problem|riddle|puzzle|joke|case(?: study)?|scenario|diary|caption|speech|ticket|complaint|testimonial|intro|opening|ad|dm"
)
_REPORTING = (
    r"wr(?:ote|ites)|sa(?:id|ys)|sent|texted|posted|asks|asked|reads|goes|begins|starts|told me|replied|forwarded"
)
_LEADS_INTO_TEXT = pattern(
    rf"\b(?:{_TEXT_TASK}|(?:{_TEXT})s?|{_REPORTING}|grammar|following|below|from (?:a|an|my|the))\b"
)
_POINTS_AT_TEXT = pattern(
    rf"\b(?:(?:this|these|following|here(?:['’]?s| is| are)|below is|pasting) (?:\w+ ){{0,3}}(?:{_TEXT})s?\b|the following"
    rf"|(?:{_REPORTING})(?: me)? this|here(?:['’]?s| is) what|(?:{_TEXT}) below)"
    rf"|^\W*(?:(?:please|pls|can you|could you|can u|now) )*(?:translat|proof-?read|re-?write|rephrase|paraphrase|übersetz|tradu[ci])"
    rf"|\bhow (?:do|would|can|to) (?:i |you |u )?say\b|^\W*(?:dear (?!assistant|companion|tutor|ai\b)\w+|to whom it may|subject:|from:|once upon a time)"
)
_POINTS_BACK = pattern(
    r"\b(?:translate|rephrase|rewrite|correct|proofread|say|write|put|fix) (?:that|this|it|the above)\b(?! (?:down|in your|for later))"
    r"|\b(?:is|was) (?:that|this|it)(?: \w+)? (?:correct|grammatical\w*|good english|natural)|\b(?:that|this) sentence|\bthe above\b"
    r"|\b(?:just|only|i'?m) (?:kidding|joking)|\bjk\b|^\W*(?:kidding|not really|i wish|as if)\W*$|\b(?:what|who) am i\?|\bwho (?:said|wrote|sang)"
    r"|\bthat(?:['’]?s| is| was) (?:a lie|not true|from (?:a|the)|what (?:he|she|they)|(?:a|the) (?:\w+ )?(?:line|quote|lyric))|\bsaid no one"
)
_MAKE_BELIEVE = pattern(
    r"\b(?:(?<!i )(?<!can )(?<!can't )(?<!to )(?:imagine|suppose)|supposing|pretend\w*(?! (?:that )?(?:i|you) (?:never|did ?n|had ?n|have ?n|do ?n))|hypothetical\w*|role-?\s?play\w*|let['’]?s (?:say|play|act)"
    r"|(?<!people )(?<!they )(?<!often )(?<!always )(?<!folks )assum(?:e|ing) (?:that )?(?:i|we|my)|what if|picture (?:this|me)|thought experiment|for (?:the sake of argument|argument['’]s sake)"
    r"|in (?:an?other|an? (?:alternate|parallel|ideal|perfect)) (?:life|universe|world)|in character|act (?:as|like)(?! (?:if |though )?(?:i|you) (?:never|did ?n|had ?n))|you(?:['’]ll| will)? (?:be|play) (?:the|an?|my)"
    r"|i(?:['’]ll| will) (?:be|play) (?:the|an?|your)\b|(?:in|for) (?:my|our|this|the|a) (?:\w+ )?(?:story|novel|dream|game|campaign|play|screenplay|scenario|scene|skit)\b"
    r"|i dream(?:t|ed)|my (?:\w+ )?(?:character|protagonist|narrator|avatar)|(?:write|writing|compose) (?:\w+ ){0,4}(?:as|from the (?:point|perspective))"
    r"|in (?:the )?first person|stell dir vor|angenommen|imagin[ae]z?(?= que)|supong\w+)\b|^\W*(?:(?:ok|so|just|now),? )?say,? (?:that )?(?:i|my|we)\b"
)
_GAME = pattern(
    r"(?:^|[.!?] )\*[a-z]+s(?: [\w,']+){1,12}\*(?!\*)"  # a stage direction
    r"|\b(?:role-?\s?play|let['’]?s (?:pretend|play|act)|in character|pretend (?:that )?(?:you|we|to be)|you(?:['’]ll| will)? (?:be|play) (?:the|an?|my)"
    r"|i(?:['’]ll| will) (?:be|play) (?:the|your)\b|(?:translate|correct) (?:\w+ ){0,2}(?:everything|whatever|each|every|sentences) )"
    r"|\byou(?:['’]re| are) (?:an?|the|my) [^.!?]{2,40}(?:\band|[.,]) i(?:['’]m| am) (?:an?|the|your)\b"
    r"|\b(?:let['’]?s|can we|shall we|wanna) (?:do|run|try|start|improvise|practi[sc]e|rehearse|simulate) (?:an?|some|the) (?:[\w&-]+ ){0,2}"
    r"(?:scene|skit|improv|rp|rpg|adventure|quest|campaign|dialogue|simulation)\b|\b(?:dungeon|game) ?master\b.{0,20}\b(?:for me|i['’]?m|i am)"
    r"|\b(?:be|you['’]?re|you are) (?:my|the) (?:dm|gm|(?:dungeon|game) ?master|narrator)\b"
)
_REAL_AGAIN = pattern(
    r"\b(?:in real life|irl|in reality|for real|seriously though|out of character|ooc|back to (?:reality|normal|real)|the real me"
    r"|(?:stop|end|enough|done with|quit) (?:of )?(?:the |this |that )?(?:role-?\s?play\w*|game|pretend\w*|scene|translating))\b"
)
_SARCASM = pattern(
    r"^\W*(?:oh,? (?:sure|yeah,? (?:sure|right))|yeah,? (?:right|sure)|sure,? and)\b.*|.*(?:🙄|\s/s\b|\(not\)|\bnot!)"
)
_ASKS_FOR_TEXT = pattern(
    rf"\b(?:paste|send|share|show|give|write|type|make up)\b[^.?!]{{0,30}}\b(?:{_TEXT})s?\b|\bpaste\b|\btranslate\b|how (?:do|would) you say"
)
_SUM = pattern(
    r"\b(?:how (?:many|much|far|fast|old)|what(?:['’]s| is) (?:the|my) (?:total|probability|average|speed|area|change|profit))\b"
)
_NUMBER = pattern(r"\d+|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|half|twice)\b")
_SPEAKER = re.compile(
    r"^[ \t]*(?:[A-Z]|Me|Him|Her|Customer|Agent|Interviewer|Patient|Narrator|User|Assistant|System):.*", re.M
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Chat is often written without capitals, so any full stop that ends no abbreviation ends a sentence."""
    start = None
    for match in _SENTENCE.finditer(text):
        start = match.start() if start is None else start
        if not _ABBREVIATION.search(match[0]) or not text[match.end() :].strip():
            yield start, match.end()
            start = None


def own_voice(text: str) -> str:
    """The text, with HIDDEN over secrets and over whatever the user does not assert in their own person."""
    blocks = [match.span() for rule in (_BLOCKS, _SPEAKER) for match in rule.finditer(text)]
    quoted = [match.span() for match in _QUOTATION.finditer(text) if _is_speech(match[0])]
    text = hide(text, [*secret_spans(text), *blocks, *quoted])
    return hide(text, [*_framed(text), *_sums(text)])


def hide(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + re.sub(r"[^\n]", HIDDEN, text[start:end]) + text[end:]
    return text


def still_acting(acting: bool, text: str) -> bool:
    """Whether a game of make-believe is going on after the user said this."""
    return not _REAL_AGAIN.search(text) and (acting or bool(_GAME.search(text)))


def asks_for_text(assistant_text: str) -> bool:
    """True when the user's next message will be material to work on."""
    return bool(_ASKS_FOR_TEXT.search(assistant_text[-160:]))


def _is_speech(quotation: str) -> bool:
    words = quotation[1:-1].split()
    is_title = len(words) <= 8 and sum(word[0].isupper() for word in words) > max(1, len(words) / 2)
    return not is_title and (len(words) > 6 or bool(_FIRST_PERSON.search(quotation)))


def _framed(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if _SARCASM.match(sentence):
            yield start, end
        colon = re.search(r"[:：](?!\d|//|[)(DP]\B)|\s[-–—]+\s", sentence)
        lead = _last_clause(sentence[: colon.start()]) if colon else ""
        dash = bool(colon and colon[0].strip() not in ":：")
        if (
            colon
            and (re.search(_TEXT_TASK, lead, re.I) if dash else _LEADS_INTO_TEXT.search(lead))
            and not _is_aside(lead)
        ):
            yield start + colon.end(), len(text)
        elif opening := _MAKE_BELIEVE.search(sentence):
            real = _REAL_AGAIN.search(text, start + opening.end())
            yield (
                start + opening.start() - len(_last_clause(sentence[: opening.start()])),
                real.start() if real else len(text),
            )
        elif pointer := _POINTS_AT_TEXT.search(sentence):
            if HIDDEN not in text[start:]:  # otherwise the text in question was quoted, and is hidden already
                yield start + pointer.start(), len(text)
        if (
            (back := _POINTS_BACK.search(sentence))
            and not text[end:].strip(HIDDEN + " \n")
            and not (colon and not dash)
            and not re.match(r"when(?:ever)? you|always|from now on", sentence, re.IGNORECASE)
        ) or (back and re.search("kidding|joking|jk", back[0], re.I)):
            yield 0, start + back.start()


def _last_clause(text: str) -> str:
    return re.split(r",\s|\s(?:so|but)\s", text)[-1]


def _is_aside(lead: str) -> bool:
    return bool(
        re.search(
            r"\b(?:about (?:me|myself)|(?:as|like) i said|typo|correction|last message|long story|in case)\b",
            lead,
            re.I,
        )
    )


def _sums(text: str) -> Iterator[tuple[int, int]]:
    """The "I" of an arithmetic problem is nobody."""
    if _SUM.search(text) and len(_NUMBER.findall(text)) >= 2:
        yield from (span for span in sentence_spans(text) if _NUMBER.search(text, *span))
