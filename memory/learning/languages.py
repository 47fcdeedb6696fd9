"""Self-statements in languages other than English. They are kept in the user's own words, since a translation cannot be checked."""

import re

from memory.learning.words import pattern

_ABOUT_ONESELF = pattern(
    r"\b(?:ich (?!weiß|glaube|denke|meine|verstehe|frage|möchte|brauche|will|hätte|würde|wäre)\w+|(?:bin|habe|wohne|lebe|arbeite|studiere|mag) ich|meine? \w+(?: \w+)? (?:ist|heißt|hat|wohnt|lebt|arbeitet|studiert|sind)"
    r"|je (?!pense|crois|sais|veux|voudrais|comprends|ne sais|ne comprends)\w+|j['’](?:ai|habite|aime|adore|étudie)|(?:mon|ma|mes) \w+(?: (?-i:[A-Z])\w+)? (?:est|s['’]appelle|habite|vit|travaille|sont)"
    r"|(?<!')soy (?!sauce|milk|beans?|and|or|is|allerg)\w+|vivo (?:en|em|a|in|con|no|na)|trabajo (?:en|como|de)|tengo|estudio|me (?:llamo|gustan?|encantan?|mudé|he mudado)|mis? \w+(?: (?-i:[A-Z])\w+)? (?:es|se llama|vive|trabaja|tiene)"
    r"|abito|lavoro (?:a|in|come)|mi (?:chiamo|piace|piacciono)|sono (?:un[ao]?|di|allergic[oa]|vegetarian[oa])|ho (?:un[ao]?|due|\d+)|mi[oa] \w+ (?:è|si chiama)"
    r"|eu \w+|moro (?:em|no|na)|sou \w+|trabalho (?:em|como|n[oa])|tenho|gosto de|me chamo|(?:meu|minha) \w+ (?:é|se chama)"
    r"|ik (?:woon|ben|heb|werk|studeer|hou|heet)|mijn \w+ (?:is|heet)|ja?e?g (?:bor|är|er|har|heter|jobbar|arbejder)|mieszkam|jestem|pracuję|studiuję|lubię|nazywam się"
    r"|\w+(?:yaşıyorum|çalışıyorum)|yaşıyorum|çalışıyorum|я (?!думаю|не знаю|хочу|не понимаю)\w+|у меня|меня зовут|мо[йя] \w+)\b"
    r"|我(?:住|是|叫|在|有|喜欢|喜歡|对|的\w{1,4}(?:是|叫))|私[はの]|に住んで|저는|나는"
)
_NOT_A_STATEMENT = pattern(
    r"[?？¿吗]|^\W*(?:wenn|falls|si|se|als|om|если|如果|もし)\b|\b(?:wäre|hätte|würde|fuera|tuviera|serais|avais|бы)\b"
    r"|\b(?:frage|question|pregunta|domanda|pergunta|vraag|вопрос|müde|fatiguée?|cansad[oa]|danke|merci|gracias|compris|verstanden|d['’]accord)\b|问题"
)
_ENGLISH = pattern(r"\b(?:the|and|with|my|is|you|what|of|this|that|have|means?)\b|\b(?-i:I)\b")
_JOINT = pattern(
    r",? (?:und|aber|et|mais|y|pero|e|ma|mas|maar|och|и|но) (?=(?:ich|je|j['’]|ik|jag|я|arbeite|studiere|habe|bin|wohne|trabajo|tengo|soy|vivo|estudio|me |lavoro|trabalho|sou|tenho|работаю))|，"
)


def self_statements(text: str, start: int, end: int) -> list[tuple[int, int]] | None:
    """The spans of the sentence's clauses about its writer. None if it is not such a sentence in another language."""
    sentence = text[start:end]
    if not _ABOUT_ONESELF.search(sentence) or len(_ENGLISH.findall(sentence)) > 1:
        return None
    if re.search(r"[?？]\W*$", sentence):  # only what comes before the question can be a statement
        statement = re.match(r"(.+)[,，]", sentence)
        sentence = statement[1] if statement and _ABOUT_ONESELF.search(statement[1]) else ""
    if not sentence or _NOT_A_STATEMENT.search(sentence):
        return []
    edges = [
        0,
        *(edge for joint in _JOINT.finditer(sentence) for edge in joint.span()),
        len(sentence.rstrip(".!。！ ")),
    ]
    return [(start + left, start + right) for left, right in zip(edges[::2], edges[1::2], strict=True)]
