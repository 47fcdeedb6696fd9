import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.learning.quotes import is_held_by, quote_for


@pytest.mark.parametrize(
    ("note", "said", "held"),
    [
        ("My name is Oyelaran.", "names oyelaran", True),
        ("I am studying geography.", "im studyng geog", True),
        ("I have 2 ferrets.", "got two ferrets", True),
        ("Vivo en Córdoba.", "vivo en cordoba", True),
        ("我住在青岛。", "我住在青岛，天气怎么样", True),
        ("I no longer like rowing.", "ive gone right off rowing", True),
        ("I live in Leeds.", "i live in york", False),
        ("I have 3 ferrets.", "got two ferrets", False),
        ("I do fencing at weekends.", "whats a fjord", False),
        ("What is a fjord?", "whats a fjord", False),
    ],
)
def test_names_numbers_and_most_words_must_come_from_the_message(note, said, held):
    assert is_held_by(note, said) == held


@given(st.text(), st.text(alphabet="ab ,.\nI"))
def test_a_quote_is_the_messages_own_words(note, message):
    assert quote_for(note + message[:6], message) in message
