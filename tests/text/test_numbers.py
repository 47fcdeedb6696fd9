import random
from decimal import Decimal

import pytest

from text.numbers import numbers


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,200 or 1.200 or 1 200", ["1200"]),
        ("2.5 or 2,5", ["2.5"]),
        ("0.125", ["0.125"]),
        ("Forty-two of the nineteen", ["42", "19"]),
        ("CO2 and B12 in someone", []),
        ("on 24.12.2020", ["24", "12", "2020"]),
        ("٤٢ and ７", ["42", "7"]),
    ],
)
def test_a_number_has_one_value_however_it_is_written(text, values):
    assert numbers(text) == set(map(Decimal, values))


def test_a_formatted_amount_is_read_back():
    chance = random.Random(0)
    for _ in range(500):
        amount = Decimal(chance.randrange(10 ** chance.randint(1, 12))) / 100
        english = f"{amount:,.2f}"
        german = english.translate(str.maketrans(",.", ".,"))
        assert numbers(f"It costs {english}.") == numbers(f"Es kostet {german} Euro.") == {amount}
