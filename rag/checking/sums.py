"""Redoes the arithmetic in a sentence."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, permutations

from text.numbers import Number, find_numbers

CONVERSIONS = [Decimal(factor) for factor in (7, 12, 24, 52, 60, 1000)]  # days in a week, months in a year, and so on
MOST_OPERANDS = 12
MOST_IN_TWO_STEPS = 5  # from more, almost any number can be made
ROUNDING = Decimal("0.02")

# A sign between two figures, each of which may carry a currency or a unit.
_SIGN = re.compile(r"[^\s\d+×*÷/=−-]{0,3}(?: ?[^\W\dx]{1,12})? ?([-+−×*÷/=]|(?<= )x(?= )) ?[$£€¥]?")


def operands_of(figure: Decimal, found: Sequence[Decimal], given: Collection[Decimal]) -> list[Decimal]:
    """Those of the numbers `found` in a source from which a short sum yields the figure. It may also use any `given`."""
    found = found[:MOST_OPERANDS]
    given = sorted(given)[:MOST_OPERANDS]
    return [one for one in found if any(_rounds_to(result, figure) for result in _results(one, found, given))]


def has_wrong_equation(sentence: str) -> bool:
    """Whether it writes out a sum, such as "3 × 4 = 13", whose two sides differ."""
    if "(" in sentence or "%" in sentence:
        return False  # the order of the steps is not plain, so `operands_of` alone judges the result
    steps: list[tuple[str, Decimal]] = []
    figures = find_numbers(sentence)
    signs = [_sign_between(sentence, left, right) for left, right in pairwise(figures)]
    for figure, before, after in zip(figures, ["", *signs], [*signs, ""], strict=False):
        if before == "=" and len(steps) > 1 and after in ("", "="):
            if not _rounds_to(_evaluate(steps), figure.value):
                return True
        if before in ("", "="):
            steps = [("+", figure.value)]
        else:
            steps.append((before, figure.value))
    return False


def _results(one: Decimal, found: Sequence[Decimal], given: Sequence[Decimal]) -> Iterator[Decimal]:
    for other in {*found, *given} - {one}:
        yield from _one_step(one, other)
    for factor in CONVERSIONS:
        yield from (one * factor, one / factor)
    if len(given) <= MOST_IN_TWO_STEPS:
        for a, b, c in permutations(given, 3):
            if one in (a, b, c):
                yield from (a * b + c, a * b - c, (a + b) * c, (a - b) * c, a + b + c)


def _one_step(one: Decimal, other: Decimal) -> Iterator[Decimal]:
    yield from (one + other, abs(one - other), one * other)
    for a, b in ((one, other), (other, one)):
        yield from (a * b / 100, a + a * b / 100, a - a * b / 100)
        if b:
            yield from (a / b, 100 * a / b, 100 * abs(a - b) / b)


def _sign_between(sentence: str, left: Number, right: Number) -> str:
    sign = _SIGN.fullmatch(sentence, left.end, max(left.end, right.start))
    return sign[1] if sign else ""


def _evaluate(steps: list[tuple[str, Decimal]]) -> Decimal:
    added: list[Decimal] = []
    for sign, value in steps:
        if sign in "×*x":
            added[-1] *= value
        elif sign in "÷/":
            added[-1] /= value or 1
        else:
            added.append(value if sign == "+" else -value)
    return abs(sum(added, Decimal(0)))


def _rounds_to(result: Decimal, figure: Decimal) -> bool:
    last_place = Decimal(1).scaleb(int(figure.as_tuple().exponent))
    return abs(result - figure) <= min(last_place / 2, figure * ROUNDING)
