"""The numbers in a text, however they are written."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SPELLED = dict(zip(_UNITS, range(20), strict=True)) | dict(zip(_TENS, range(20, 100, 10), strict=True))

# Digits that follow a Latin letter belong to a name, such as CO2 or B12.
_DIGITS = r"(?<![A-Za-z\d])(?:\d{1,3}(?:[ \u00a0\u202f]\d{3}(?!\d)){1,6}|\d{1,30})(?:[.,]\d{1,30}){0,6}"
_WORDS = rf"\b(?a:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_UNITS[1:10])}))?|{'|'.join(_UNITS)})\b"
_NUMBER = re.compile(rf"{_DIGITS}|{_WORDS}", re.IGNORECASE)
_DECADE = re.compile(r"\d{3}0['’]?s\b")
_THOUSANDS_MARK = re.compile(r"\D(?=\d{3}(?!\d))")


@dataclass(frozen=True)
class Number:
    value: Decimal
    start: int
    end: int
    spelled: bool  # in English words
    is_decade: bool = False  # as in "the 1960s"

    def covers(self, value: Decimal) -> bool:
        return self.value <= value < self.value + 10 if self.is_decade else self.value == value


def find_numbers(text: str) -> list[Number]:
    """In order. 1,200 and 1.200 have the same value, as do 2.5 and 2,5."""
    found = []
    for match in _NUMBER.finditer(text):
        if match[0][0].isalpha():
            value = sum(_SPELLED[word] for word in re.split("[- ]", match[0].lower()))
            found.append(Number(Decimal(value), *match.span(), spelled=True))
        else:
            is_decade = bool(_DECADE.match(text, match.start()))
            found += [Number(value, *match.span(), spelled=False, is_decade=is_decade) for value in _values(match[0])]
    return found


def numbers(text: str) -> set[Decimal]:
    return {number.value for number in find_numbers(text)}


def _values(written: str) -> list[Decimal]:
    digits = "".join(str(unicodedata.decimal(sign, sign)) for sign in written)
    if not digits.startswith("0"):
        digits = _THOUSANDS_MARK.sub("", digits)
    parts = re.split(r"\D", digits)
    if len(parts) > 2:  # a date or a list, such as 24.12.2020
        return [Decimal(part) for part in parts]
    return [Decimal(".".join(parts))]
