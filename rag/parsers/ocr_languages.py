"""Which of Tesseract's languages to read a page in."""

import re

BY_SCRIPT = {
    "Arabic": "ara",
    "Armenian": "hye",
    "Bengali": "ben",
    "Cyrillic": "rus",
    "Devanagari": "hin",
    "Georgian": "kat",
    "Greek": "ell",
    "Han": "chi_sim+chi_tra",
    "Hangul": "kor",
    "Hebrew": "heb",
    "Hiragana": "jpn",
    "Japanese": "jpn",
    "Kannada": "kan",
    "Katakana": "jpn",
    "Korean": "kor",
    "Malayalam": "mal",
    "Tamil": "tam",
    "Telugu": "tel",
    "Thai": "tha",
}
# Frequent words, as they come out when read in the script's first language.
_COMMON_WORDS = {
    "eng": "the and of to is that with for are this was in a on",
    "deu": "der die das und ist nicht mit von den ein eine im zu auf",
    "fra": "le la les des et est une dans pour que du de sur",
    "spa": "el la los las que del una por con para es de en y",
    "por": "os que do da uma para com em dos das nao de ao",
    "ita": "il che di della per una sono con non gli del la",
    "nld": "de het een van en dat niet zijn voor met op",
    "pol": "nie sie na jest do przez oraz dla jak w z",
    "ces": "je se na ze pro jsou nebo jako ale ve v",
    "swe": "och att det som av med inte till den ett",
    "dan": "og at det som af med ikke til den er",
    "fin": "ja on ei oli ovat kun mutta tai joka",
    "tur": "ve bir bu ile icin olarak olan daha gibi",
    "ron": "si este cu pentru care din sunt sau de",
    "hun": "az hogy nem egy és vagy csak volt",
    "vie": "va cua cac trong duoc khong nhung mot",
    "rus": "и что это как не на из или был",
    "ukr": "що це як та або був не на",
}


def language_of(text: str) -> str:
    """Nothing, if the text is too short to tell."""
    words = re.findall(r"\w+", text.lower())
    scores = {language: sum(map(set(common.split()).__contains__, words)) for language, common in _COMMON_WORDS.items()}
    best = max(scores, key=lambda language: scores[language])
    return best if scores[best] >= max(3, 0.08 * len(words)) else ""
