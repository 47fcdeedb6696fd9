import pytest

from text.language import is_english


@pytest.mark.parametrize(
    "text", ["why do tides happen lol", "convert 9 miles to kms", "whats an isotope", "12 * 14", "", "ok\nand then"]
)
def test_hurried_english_is_english(text):
    assert is_english(text)


@pytest.mark.parametrize("text", ["¿por qué hay mareas?", "Warum gibt es Ebbe und Flut?", "饱和脂肪和不饱和脂肪的区别"])
def test_other_languages_are_not(text):
    assert not is_english(text)
