"""The words of a sentence that carry its meaning: its terms and figures."""

import re
from decimal import Decimal

from search.language import ENGLISH, is_stop_word, language_of
from search.terms import terms
from search.words import normalize
from text.numbers import numbers


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_QUESTION_WORDS = _words("""what which who whom whose when where why how
    was wer wen wem wessen wann wo woher wohin warum weshalb wie welche welcher welches welchen welchem wofür womit
    wodurch worauf woraus wovon wozu quel quelle quels quelles quoi quand où pourquoi combien qué quién quiénes cuál
    cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas quem qual quais quando onde quantos quantas chi quale quali
    perché quanti wat welke waar wanneer waarom hoe hoeveel cine când unde câte câți câţi kto kiedy gdzie dlaczego ile
    kim kimdir kimin ne nedir neydi neyi hangi hangisi nerede nereye nasıl neden kaç gì nào đâu nhiêu apa siapa kapan
    berapa что кто кого кем чем чего когда где куда почему как какой какая какое какие каком какого какую каких каким
    каков какова сколько τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου πότε πού πώς γιατί πόσα πόσοι πόσες πόσο πόσους
    ما ماذا متى أين كيف لماذا كم أي هل क्या कौन कब कहाँ कहां क्यों कैसे किस किसने किसे किसके कितने कितनी कितना""")
_FUNCTION_WORDS = _QUESTION_WORDS | _words("""a an the and or but nor so yet if then than that this these those there here
    of in on at to for from by with as into onto about over under between through during within per via while because
    i me my we us our you your he him his she her it its they them their one ones itself themselves
    is are were be been being am do does did done has have had having can could may might must shall should will would
    s t d ll re ve not no yes also too very just only both each all any some such other another many much more most
    however therefore thus please tell give show explain describe let know want need like""")
_UNSPACED_QUESTION_WORDS = re.compile(
    "什么时候|为什么|是什么|什么|什麼|哪一?[个些里位年种]?|多少|[如为]何|何[时处]|怎[么样]|[谁誰吗呢]|ですか|ますか|どこ|いつ|なぜ"
    "|อะไร|ใคร|ที่ไหน|เมื่อไ(?:หร่|ร)|เมื่อใด|ทำไม|อย่างไร|เท่าไ(?:หร่|ร)|เท่าใด|กี่|ใด|ไหน|ไหม"
)
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¿¡«»“”„‘’—–…،؟।　-〿！-／：-？]+")

_SCALES = _words("hundred thousand million billion trillion")
_DIGITS_OF_A_NAME = re.compile(r"(?<=[A-Za-z])(?=\d)")


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def meaningful_terms(text: str) -> frozenset[str]:
    """Stricter than search's `content_terms`: question words, and such as "please" and "explain", go too."""
    return frozenset(terms(content_words(text)))


def content_words(text: str) -> str:
    """The text without the words that any sentence or question might hold."""
    language = language_of(text)
    common = _FUNCTION_WORDS if language == ENGLISH else _QUESTION_WORDS

    def kept(word: re.Match[str]) -> str:
        is_acronym = word[0].isupper() and len(word[0]) > 1  # US, WHO
        is_common = word[0].lower() in common or is_stop_word(normalize(word[0]), language)
        return "" if is_common and not is_acronym else word[0]

    return _UNSPACED_QUESTION_WORDS.sub(" ", _WORD.sub(kept, text))


def figures(text: str) -> set[Decimal | str]:
    """Its numbers, and what else tells one figure from another: the 12 of B12, and words such as "million"."""
    return {*numbers(_DIGITS_OF_A_NAME.sub(" ", text)), *_SCALES.intersection(words(text.lower()))}
