"""Places a figure on a scale that the source divides in two, which an entailment model cannot do."""

import re
from decimal import Decimal

from text.numbers import find_numbers

_ABOVE = re.compile(r"(?:\b(?:above|over|(?:more|greater|higher) than)|>) ?$", re.IGNORECASE)
_BELOW = re.compile(r"(?:\b(?:below|under|(?:less|fewer|lower) than)|<) ?$", re.IGNORECASE)


def sides(value: Decimal, source: str) -> tuple[str, str] | None:
    """For 9, and a source that speaks of "below 7" and of "above 7": the value's side, and then the other one."""
    figures = find_numbers(source)
    above = {figure.value for figure in figures if _ABOVE.search(source[: figure.start])}
    below = {figure.value for figure in figures if _BELOW.search(source[: figure.start])}
    boundaries = above & below
    if len(boundaries) != 1 or value in boundaries:
        return None
    boundary = boundaries.pop()
    higher, lower = f"above {boundary}", f"below {boundary}"
    return (higher, lower) if value > boundary else (lower, higher)
