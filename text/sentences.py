"""Finding where sentences begin and end, in any script."""

import regex

_CLOSERS = r"""["'”’»«“)\]」』）]*+"""
_END = regex.compile(
    rf"(?P<stop>(?<![.!?…])[.!?…]++){_CLOSERS}(?:\[\d{{1,3}}\])*+(?=\s)"
    rf"|[。！？｡؟۔।॥։።፧။។]++{_CLOSERS}"
    r"|(?<=\p{Greek})[;\u037e](?=\s)"
    r"|(?<=\p{Thai}{12})(?= \p{Thai})"  # Thai ends a sentence with a space
    r"|\n"
)
_ABBREVIATIONS = frozenset(
    """abb abs al approx art bzw ca capt cf ch col dr dra eq fig figs gen ggf gov hr inkl jr lt mlle mme mr mrs ms mt
    nr pp prof rep rev sec sen sgt sog sr sra st vgl vol vs им проф рис см стр ул""".split()
)
_MONTH = "Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember|Jahrhunderts?"
_LAST_WORD = regex.compile(r"(?r)[\p{L}\p{M}\d.]*")
_NEXT = regex.compile(r"[^\S\n]*+(\S{0,14})")
_INITIALS = regex.compile(r"\p{Lu}|(\p{L}{1,2}\.)+\p{L}|[cpvz]")
_AFTER_ORDINAL = regex.compile(rf"({_MONTH})\b")
_SHORTEST_THAI = 60


def sentences(text: str) -> list[tuple[int, int]]:
    """The spans of the sentences, without the space around them. A line break always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for end in _END.finditer(text):
        if end["stop"] and _goes_on(text, start, end):
            continue
        if not end[0] and end.end() - start < _SHORTEST_THAI:
            continue
        spans += trimmed(text, start, end.end())
        start = end.end()
    return spans + trimmed(text, start, len(text))


def trimmed(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The span without the space around it, or nothing if it is blank."""
    part = text[start:end]
    first = end - len(part.lstrip())
    return [(first, start + len(part.rstrip()))] if first < end else []


def _goes_on(text: str, start: int, end: regex.Match[str]) -> bool:
    before = _LAST_WORD.match(text, max(start, end.start() - 20), end.start())
    after = _NEXT.match(text, end.end())
    assert before and after
    word = before[0]
    following = after[1]
    if end["stop"] != ".":
        return following[:1].islower() and end[0] != end["stop"]  # "Why?" she asked.
    if word.isdigit():
        numbers_a_list = end.start() - start < 8 and text[start : end.start()].strip() == word
        return numbers_a_list or following[:1].islower() or (len(word) < 3 and bool(_AFTER_ORDINAL.match(following)))
    if word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word) or (word == "No" and following[:1].isdigit()):
        return following not in ("The", "It", "This", "In", "They")
    return len(word) <= 4 and following.islower() and not text[start : start + 2].strip().islower()
