"""Makes questions from a document's own sentences, and checks each. No model writes one, so none can be made up."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from search.terms import content_terms, terms

GAP = "_____"
FEWEST_WORDS, MOST_WORDS = 8, 42

_ASIDES = re.compile(r" ?\((?:\[link\]|see |[Ff]ig|[Tt]able)[^()]*\)|\[\d+\]")
_CONNECTIVE = re.compile(
    r"^(?:However|Therefore|Thus|In contrast|By contrast|Conversely|Similarly|Likewise|In addition|Additionally|Finally|For example|For instance"
    r"|In other words|On the other hand|In fact|Furthermore|Moreover|Also|First|Second|Third|Next|In general|Consequently|As a result),? "
)
_LEANS_ON_CONTEXT = re.compile(
    r"^(?:It|Its|They|Their|He|She|His|Her|That|Those|Both|Here|There|Then|But|And|Or|Each of|Some|Others?|Another|Because|One|A (?:second|third)|The (?:\w+ )?(?:first|second|third"
    r"|other|last|next|final|remaining|result|two|three|former|latter))\b|\b(?:[Tt]his|[Tt]hese|[Ss]uch an?|[Ff]igure|[Ii]llustration|image|shown|shows|above|below|earlier|chapter"
    r"|step \d|compared to|[b-zB-HJ-Z] (?:allele|axis)|diverse range|very specific|you|we|link|respectively|now|then|again)\b|^[^,]{0,30}, (?:it|they)\b|[•|?:]"
)
_NAMING = r"(?:called|known as|referred to as|termed)"
_NAMED = re.compile(rf"\b(?:is|are) {_NAMING} (?:an? |the )?([a-z][a-z -]{{3,35}}?)(?=[.,;]| \()")
_DEFINED = re.compile(
    r"^(?:An? |The )?([A-Za-z][a-z-]+(?: [a-z-]+){0,2}) (?:is|are) (?:defined as|(?:an?|the) (?:\w+ ){1,3}(?:that|which|in which|by which|of))\b"
)
_AS_SUBJECT = re.compile(
    rf"^(?:an? |the )?{GAP} (?:(?:is|are) (?:defined as|(?!one of|examples?|also|not)(?:[\w,-]+ ){{1,6}}(?:that|which|in which|by which|where|made|composed|consisting)\b"
    r"|(?:an?|the) (?!source|result|most|first|key|basis)(?:[\w,-]+ ){1,4}(?:of|between|with|\w+ing|\w+ed)\b)|refers? to|states that|describes|means|occurs? when|involves the)",
    re.IGNORECASE,
)
_AS_NAME = re.compile(
    rf"\b(?:{_NAMING}|described as|said to be)(?: an?| the)? {GAP}(?:[.,;—]| \(| because| if| when)"
    rf"|{GAP}(?:—|, )(?:an?|the|which (?:is|are)) (?:[^\s,—.]+ ){{3}}"
)
_IN_A_LIST = re.compile(
    rf"{GAP},? (?:and|or) |\b(?:and|or) (?:an? |the )?{GAP}|, {GAP},|\b(?:such as|including|like) (?:\w+ )?{GAP}"
)
_HALF_A_NAME = re.compile(rf"^(?:In|During|At|Within|After|Before) (?:an? |the )?(?!an? |the )\w+ {GAP},")
_DEFINITION = re.compile(
    rf"^(?:An? |The )?{GAP} (?:is|are|refers to) ((?:an?|the) .+)\.$|^((?:An?|The) .+?) (?:is|are) {_NAMING}(?: an?| the)? {GAP}\.$"
)
_YEAR = re.compile(r"(?<=\b[Ii]n )(?:1\d|20)\d\d\b")
_NUMBER = re.compile(
    r"(?<![\d.,–-] )(?<!\d to )(?<!\d and )(?<![\w.,–-])\d[\d,]*(?:\.\d+)?(?= (?!and|or|to|of|in|the)[a-z]{3})"
)


@dataclass(frozen=True)
class Draft:
    clue: str
    key: str
    sort: str
    aliases: tuple[str, ...] = ()
    definition: str = ""


def drafts_from(quote: str, key_terms: Collection[str]) -> Iterator[Draft]:
    """`key_terms` are those that the document's author set in bold."""
    sentence = _CONNECTIVE.sub("", _ASIDES.sub("", quote))
    sentence = sentence[:1].upper() + sentence[1:]
    if not stands_alone(sentence):
        return
    named = [found[1] for rule in (_NAMED, _DEFINED) if (found := rule.search(sentence))] if not key_terms else []
    for term in [*(term for term in key_terms if term.lower() in sentence.lower()), *named]:
        if draft := _about_term(sentence, term):
            yield draft
    for sort, rule in (("year", _YEAR), ("number", _NUMBER)):
        if (
            len(rule.findall(sentence)) == 1
            and (found := rule.search(sentence))
            and (sort == "year" or not _YEAR.search(sentence))
        ):
            draft = Draft(sentence[: found.start()] + GAP + sentence[found.end() :], found[0], sort)
            if is_sound(draft, quote) and not re.search(
                r"\b(?:about|approximately|around|over|than|roughly|nearly)\b", sentence
            ):
                yield draft


def stands_alone(sentence: str) -> bool:
    fits = FEWEST_WORDS <= len(sentence.split()) <= MOST_WORDS and sentence.endswith(".")
    return fits and not _LEANS_ON_CONTEXT.search(sentence) and sentence.count("(") == sentence.count(")")


def is_sound(draft: Draft, quote: str) -> bool:
    """The quote holds the key, and the clue has one gap and does not give the key away."""
    clue = terms(draft.clue)
    telling = content_terms(draft.key)
    given_away = [
        term for term in telling if any(term == word or (len(term) > 5 and term[:6] == word[:6]) for word in clue)
    ]
    betrayed = bool(given_away) and (telling[0] in given_away or len(given_away) == len(telling))
    return draft.key.lower() in quote.lower() and draft.clue.count(GAP) == 1 and bool(telling) and not betrayed


def _about_term(sentence: str, term: str) -> Draft | None:
    term = term.partition(" (")[0]
    found = re.search(
        rf"(?<![\w-])({re.escape(term)})(?![\w-])(?: \(([^()]{{1,40}})\))?(?:, or ([\w -]{{2,25}}),)?",
        sentence,
        re.IGNORECASE,
    )
    if not found:
        return None
    aliases = tuple(
        re.sub(r"^(?:singular|plural|or)\W+", "", alias)
        for alias in found.groups()[1:]
        if alias and len(alias.split()) <= 4 and "“" not in alias
    )
    clue = sentence[: found.start()] + GAP + sentence[found.end() :]
    defines = (_AS_SUBJECT.match(clue) or _AS_NAME.search(clue)) and not (
        _IN_A_LIST.search(clue) or _HALF_A_NAME.match(clue)
    )
    definition = next(filter(None, said.groups()), "") if (said := _DEFINITION.match(clue)) else ""
    definition = "" if re.search(rf"{_NAMING}|the term", definition) else definition
    key = term if found.start() == 0 and not term.istitle() else found[1]
    draft = Draft(re.sub(rf"\b([Aa])n? {GAP}", rf"\1(n) {GAP}", clue), key, "term", aliases, definition)
    return draft if defines and len(set(content_terms(clue))) >= 5 and is_sound(draft, sentence) else None
