"""Tell a text layer that does not say what the page shows."""

import re

from rag.parsers.pages.geometry import Word

_UNMAPPED = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8e4\ufffd]")
_LATIN = re.compile("[A-Za-z]")
_MISREAD = re.compile(r"[a-z][A-Z]{2}|\b[a-z]+[A-Z]|[a-z]\d+[a-z]|[A-Za-z][^\w\s'’/.@–—-]+[A-Za-z]|[«»^*£■]\w*[«»^*£■]")
_LOST_LETTERS = re.compile(f"{_UNMAPPED.pattern}{{4}}|\ufffd|[a-z][\ue000-\uf8e4]|[\ue000-\uf8e4][a-z]{{2}}")


def has_lost_letters(text: str) -> bool:
    """Whether some words of a page that is otherwise sound are unmapped."""
    return bool(_UNMAPPED.search(text) and _LOST_LETTERS.search(text))


def is_unmapped(text: str) -> bool:
    """Whether the fonts fail to say which letters they draw."""
    signs = len(text) - text.count(" ")
    if len(_UNMAPPED.findall(text)) > 0.12 * signs > 1:
        return True
    if signs < 80:
        return False
    latin = sum(map(len, re.findall("[A-Za-z]+", text)))
    if (
        len(re.findall("[\xa1-\xff]", text)) > 0.5 * signs
        or len(re.findall(r"[!\"#$%&'*+;<>?@\\^]", text)) > 0.35 * signs
    ):
        return True
    long_words = re.findall("[A-Za-z]{6,}", text)
    long_words = long_words[:: len(long_words) // 40 + 1]  # a sample is enough
    unspeakable = sum(not re.search("[aeiouy].*[aeiouy]|^.?.?.?[aeiouy].{0,4}$", word, re.I) for word in long_words)
    return latin > 0.5 * signs and unspeakable > 0.4 * len(long_words) > 4


def is_misread(words: list[Word]) -> bool:
    """Whether the text behind a scan is the work of poor OCR."""
    latin = [word.text for word in words if len(word.text) > 2 and _LATIN.search(word.text)]
    return sum(bool(_MISREAD.search(text)) for text in latin) > max(0.03 * len(latin), 2)
