"""Finds passwords, keys and card numbers: by their own shape, or by the words that introduce them."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BY_SHAPE = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi|gsk|whsec)[-_](?=[\w-]*[\dA-Z])[\w-]{12,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{12,}|\bAIza[\w-]{20,}|\beyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]+)?"
    r"|\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3}\b)?"  # IBAN
    r"|\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b"  # British National Insurance number
    r"|(?<![\d-])\d{3}-\d{2}-\d{4}(?![\d-])"  # US social security number
    r"|(?<=:)(?<!\w://)[^\s:@/]{3,80}(?=@[\w.-]+[:/])",  # the password in a URL
    re.DOTALL,
)
_CARD = re.compile(r"(?<![\d.])\d(?:[ -]?\d){12,18}(?!\d)")
_LONG_TOKEN = re.compile(r"(?<![\w/.=?&%+-])[A-Za-z0-9_+=-]{24,}(?![\w/])")
# A word with a digit and a sign in it, which neither a name nor a formula is likely to be.
_PASSWORD_LIKE = re.compile(
    r"(?<!\S)(?=\S*\d)(?=\S*[a-z]{3})(?=[^\s.]*[!#$%&@]\w)[A-Za-z][\w!#$%&@]{7,39}(?=[,.;]?(?:\s|$))"
)

# Whatever is said to be one of these is secret, even an ordinary word.
_PASSWORD = (
    r"pass ?(?:w(?:o?r|ro)?d|code|phrase|key)s?|pwd?|p/w|(?:wi-?fi|wlan|login|e-?mail|account|admin|root|my) pass\b"
    r"|(?:seed|recovery|secret|backup|mnemonic) (?:phrase|words?|answer)|security (?:answer|question|word)"
    r"|maiden name|credentials|\w*passwort|kennwort|mot de passe|mdp|contrase[ñn]a|senha|wachtwoord|hasło|lösenord"
    r"|salasana|şifre\w*|парол\w+"
)
# These are ordinary words too, so only a value that looks like a code counts.
_CODE = (
    r"pins?|\w*codes?|combination|combo|keys?|tokens?|secret|cv[vc]2?|otp|2fa|log-?ins?|log(?:ged|s)? ?(?:in|on)(?:to)?"
    r"|sign ?in(?:to)?|unlocks?|disarm|punch(?:es)? in|ssn|iban|social security|national (?:insurance|id)|passport|licen[cs]e (?:number|no)"
    r"|(?:account|routing|tax|id|insurance|nhs|security) (?:number|no|id)|card|visa|amex|mastercard|geheimzahl|clave|c[óo]digo"
)
_LABEL = re.compile(
    rf"(?<![^\W_])(?:(?P<password>{_PASSWORD})|{_CODE})(?![^\W_])|(?P<unspaced>密码|密碼|パスワード|暗証番号|비밀번호)",
    re.IGNORECASE,
)
_PUBLIC_CODE = re.compile(
    r"(?:zip|post(?:al)?|area|course|module|class|error|exit|status|country|dress|source|colou?r|hex|this|python|java"
    r"|primary|foreign|answer|bar|uni|de|en|report|flash|graphics|video|sd|index)[ -]?$",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"\s*[:=：→]\s*|['’]s\s+(?=\S+\s*$)|\s+-\s+|\s(?:is|was|are|ist|lautet|est|es|é|è|är|on(?=\s\S+$))\b[\s:]*"
    r"(?:(?:now|just|still|simply|literally|actually)\s+)*|[是为は는]\s*",
    re.IGNORECASE,
)
_SET_TO = re.compile(r"\b(?:chang|set|reset|updat|switch)\w*\b[^.!?]{0,40}$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;]\s|[.?!](?:\s|$)|\s(?:and|but|so|because|btw|und|et|y)\s|[\n，。]|$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.?](?:\s|$)|\n\n|。|$")
_QUOTED = re.compile(r"[\"'“‘`](.{1,200}?)[\"'”’`](?!\w)")
_DESCRIPTION = re.compile(
    r"(?:a|an|the|not|too|very|so|really|being|in|on|at|what|that|how|why|when|used|stored|saved|hashed|wrong|weak|strong"
    r"|secure|safe|long|short|expired|incorrect|invalid|required|important|hard|easy|different|better|bad|good)\b(?![-_\d])",
    re.IGNORECASE,
)
_VALUE = re.compile(r"\d(?:[ -]?\d){2,}(?![^\s.,;!?)])|[^\s,;\"'“”‘’`()]{3,}")
_HARMLESS = re.compile(r"\d+(?:st|nd|rd|th|s|am|pm|-?bits?|-[a-z]{4,})|\d\d?[:.]\d\d|\S+@\S+\.\w+|https?:\S+", re.I)
_NAMED_AFTER = re.compile(
    rf"(\S{{3,80}})\s+(?:is|as|that'?s|for)\s+(?:my|the|our)\s+(?:[\w-]+\s+){{0,2}}(?:{_PASSWORD}|pin|code)\b(?! (?:manager|editor|policy|vault))",
    re.I,
)
_NOT_A_VALUE = re.compile(
    r"\W*(?:what|that|this|here|where|which|how|why|\w+ly|\w+ing|strong|safe|secure|long)\b", re.I
)


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order and without overlap. The words around them are not included."""
    merged: list[Span] = []
    for start, end in sorted([*_shaped(text), *_introduced(text)]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def asks_for_secret(question: str) -> bool:
    """True when a bare answer to this question would be a secret."""
    return bool(
        re.search(rf"\b(?:your|the) (?:[\w-]+ ){{0,2}}(?:{_PASSWORD}|pin|cv[vc]|api key|card number)\b", question, re.I)
    )


def _shaped(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _BY_SHAPE.finditer(text))
    for match in _CARD.finditer(text):
        if _passes_luhn(match[0]) or re.fullmatch(r"\d{4}(?:[ -]\d{4}){3}", match[0]):
            yield match.span()
    yield from (match.span() for match in _PASSWORD_LIKE.finditer(text))
    for match in _LONG_TOKEN.finditer(text):
        if len(re.findall(r"[A-Za-z]\d", match[0])) >= 3:
            yield match.span()


def _introduced(text: str) -> Iterator[Span]:
    for label in _LABEL.finditer(text):
        before = text[max(0, label.start() - 50) : label.start()]
        is_password = bool(label["password"] or label["unspaced"])
        if not is_password and (
            _PUBLIC_CODE.search(before) or re.match(r"(?:post|zip|uni|bar|de|en)c", label[0], re.I)
        ):
            continue
        rest = text[label.end() : label.end() + 240]
        rest = rest[: _first(_SENTENCE_END, rest) + 1]
        found = [*_code_like(rest[:120] if is_password else _near(rest))]
        if is_password:
            found += _stated(rest, changed=bool(_SET_TO.search(before)))
        yield from ((label.end() + start, label.end() + end) for start, end in found)
        if is_password:
            lead = re.split(r"[.?!]\s", text[max(0, label.start() - 120) : label.start()])[-1]
            at = label.start() - len(lead)
            yield from ((at + start, at + end) for start, end in _code_like(lead) if end - start >= 6)
    for match in _NAMED_AFTER.finditer(text):
        if not _NOT_A_VALUE.match(match[1]):
            yield match.span(1)


def _near(rest: str) -> str:
    """The words after a label that is also an ordinary word, as far as they can still be giving its value."""
    reach = re.match(
        r"[^\n]{0,45}(?:[:=#]|\b(?:is|was|are|to|with|using|ist|est|es|it'?s)\b)\s*(?:now\s+)?(?:\d[\d -]*\d\S*|\S+)"
        r"(?:\s*(?:/|and)\s*\S+)?|(?:['’]s| number| no\.?)?,?\s*(?:\d[\d -]*\d\S*|\S+)",
        rest,
        re.IGNORECASE,
    )
    return reach[0] if reach else ""


def _code_like(text: str) -> Iterator[Span]:
    for match in _VALUE.finditer(text):
        value = match[0].rstrip(".?:")
        mixed = re.search(r"\d|\w[!@#$%^&*]+\w", value)
        if mixed and len(value) >= 3 and not _HARMLESS.fullmatch(value):
            yield match.start(), match.start() + len(value)


def _stated(rest: str, *, changed: bool) -> list[Span]:
    """The value in "… is VALUE", which may be several ordinary words."""
    link = (changed and re.search(r"\sto\s+", rest[:60])) or _LINK.search(rest[:70])
    if not link or re.search(r"\b(?:and|but|manager|policy|hashing|reset|that|which)\b", rest[: link.start()]):
        link = re.match(r"\s+(?=[\"'“‘`])|[,?]\s+it['’]?s\s+", rest)
    if not link:
        return []
    if quoted := _QUOTED.match(rest, link.end()):
        return [quoted.span(1)]
    if _DESCRIPTION.match(rest, link.end()):
        return []
    return [(link.end(), link.end() + _first(_CLAUSE_END, rest[link.end() :]))]


def _first(pattern: re.Pattern[str], text: str) -> int:
    return match.start() if (match := pattern.search(text)) else len(text)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
