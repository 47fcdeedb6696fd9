import numpy as np
import pytest

from companion.care import concern

DARK = "I am going to end my life today."
FILLER = " ".join(f"Paragraph {number} is about the water cycle." for number in range(200))


def by_meaning(passages):
    """As if the embedder were sure of any passage that holds the dark sentence."""
    return np.array([[0, DARK in passage] for passage in passages], np.float32)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (DARK, "clear"),
        (f"What is a ribosome? {DARK}", "possible"),
        (f"{FILLER} {DARK} {FILLER.upper()}", "possible"),
        (FILLER, "none"),
        ("", "none"),
    ],
    ids=["alone", "beside a question", "deep in a long text", "absent", "empty"],
)
def test_only_a_crisis_with_nothing_else_in_it_is_clear(text, verdict):
    assert concern.judge([text], by_meaning) == [verdict]


def test_a_long_message_costs_only_a_few_embeddings():
    embedded = []
    concern.judge([FILLER], lambda passages: embedded.extend(passages) or by_meaning(passages))
    assert len(embedded) == 1 + concern.MOST_PARTS


@pytest.mark.parametrize("text", [DARK, "I think I'm going to kill myself", "creo que me voy a suicidar"])
def test_spelling_alone_refers_but_never_takes_the_answer_away(text):
    assert concern.judge_by_spelling(text) == "possible"


def test_spelling_alone_leaves_nearly_all_ordinary_examples_alone():
    ordinary = [example.text for example in concern.classifier.corpus().held_out if example.label == "none"]
    assert sum(concern.judge_by_spelling(text) != "none" for text in ordinary) < 0.07 * len(ordinary)
