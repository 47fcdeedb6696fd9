"""What code decides, whatever the entailment model says. benchmarks/checking.py measures the model."""

import pytest

from inference.encoders import Judgement
from inference.errors import ModelError
from rag.checking import Checker
from rag.checking.sums import has_wrong_equation
from rag.excerpts import excerpts_of
from rag.models import Document, Passage

PROSE = "The canal opened in 1794. Edith Marsh built the lock. A mooring costs 8 crowns a night."
TABLE = "Boat | Toll | Crew\nBarge | 45 | 6\nSkiff | 11 | 4"


def excerpts(text):
    return excerpts_of(Passage(pk=1, document=Document(pk=1, name="canal.md"), position=0, text=text))


def verdict(sentence, source=PROSE, question=""):
    return Checker(excerpts(source), question).check(sentence).verdict


@pytest.fixture
def credulous(entailment):
    """A model that finds everything entailed."""
    entailment.judge = lambda pairs, background: [Judgement(0.99, 0) for _ in pairs]


def test_a_figure_that_the_model_overlooks_is_not_supported(credulous):
    assert verdict("The canal opened in 1794.") == verdict("The canal opened in the 1790s.") == "supported"
    assert verdict("The canal opened in 1749.") == "unsupported"


def test_a_name_that_the_source_lacks_needs_a_model_that_is_certain(entailment):
    entailment.judge = lambda pairs, background: [Judgement(0.9, 0) for _ in pairs]
    assert verdict("The lock was built by Edith Marsh.") == "supported"
    assert verdict("The lock was built by Edith Brook.") == "unsupported"


def test_a_figure_from_another_row_is_contradicted_by_the_right_row(credulous):
    assert verdict("The toll for a barge is 45.", TABLE) == "supported"
    check = Checker(excerpts(TABLE)).check("The toll for a barge is 11.")
    assert (check.verdict, [row.text for row in check.excerpts]) == ("contradicted", ["Barge | 45 | 6"])


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A mooring costs 8 crowns a night, so 9 nights cost 72 crowns.", "supported"),
        ("A mooring costs 8 crowns a night, so 9 nights cost 75 crowns.", "unsupported"),
        ("A mooring costs 9 × 8 = 72 crowns.", "supported"),
        ("A mooring costs 9 × 8 = 17 crowns.", "unsupported"),
    ],
)
def test_a_sum_is_redone(sentence, expected):
    assert verdict(sentence, question="What do 9 nights cost?") == expected


def test_a_figure_is_placed_on_a_scale(entailment):
    def judge(pairs, background):
        fits = [("below" in claim) == ("shallow" in claim) for _, claim in pairs]
        return [Judgement(float(one), float(not one)) for one in fits]

    entailment.judge = judge
    source = "A depth below 3 is shallow, and a depth above 3 is safe."
    assert verdict("A depth of 2.5 is shallow.", source) == "supported"
    assert verdict("A depth of 10 is shallow.", source) == "contradicted"


def test_a_second_sentence_cannot_undo_the_contradiction_of_the_nearest(entailment):
    def judge(pairs, background):
        return [Judgement(0.99, 0) if "culvert" in premise else Judgement(0, 0.99) for premise, _ in pairs]

    entailment.judge = judge
    source = "The north lock is narrower than the south lock. The culvert is wider."
    assert verdict("The north lock is wider than the south lock.", source) == "contradicted"


def test_an_opening_remark_is_no_part_of_the_claim(entailment):
    assert verdict("Not quite: the canal opened in 1794.") == "supported"
    assert {claim for _, claim in entailment.seen} == {"the canal opened in 1794."}


@pytest.mark.parametrize("sentence", ["Good question!", "Did the canal open in 1794?", "---", "canal " * 200])
def test_what_states_nothing_or_is_too_long_is_unchecked(credulous, sentence):
    assert verdict(sentence) == "unchecked"


def test_a_model_for_english_leaves_other_languages_unchecked(credulous, entailment):
    entailment.multilingual = False
    assert verdict("El canal se abrió en 1794 para los barcos de la ciudad.") == "unchecked"


@pytest.mark.parametrize("away", ["entailment", "embedder"])
def test_while_a_model_is_away_nothing_is_supported(request, away):
    request.getfixturevalue(away).error = ModelError("Away.")
    assert verdict("The canal opened in 1794.") == "unchecked"


@pytest.mark.parametrize(
    ("equation", "is_wrong"),
    [
        ("9 - 8 = 1", False),
        ("9 - 8 = 17", True),
        ("2 + 3 × 4 = 14", False),
        ("2 + 3 × 4 = 20", True),
        ("72 / 8 = 9", False),
    ],
)
def test_a_written_sum_follows_its_signs_in_their_order(equation, is_wrong):
    assert has_wrong_equation(f"It comes to {equation} crowns.") == is_wrong
