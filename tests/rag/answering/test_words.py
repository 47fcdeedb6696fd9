import pytest

from rag.answering.words import figures


@pytest.mark.parametrize(
    ("one", "other"), [("0.125 g", "125 g"), ("vitamin B12", "vitamin B6"), ("2 million", "2 billion")]
)
def test_different_figures_are_told_apart(one, other):
    assert figures(one) != figures(other)


@pytest.mark.parametrize(("one", "other"), [("1,200", "1.200"), ("2.50", "2,5"), ("twenty-one", "21")])
def test_a_figure_is_the_same_however_it_is_written(one, other):
    assert figures(one) == figures(other) != set()
