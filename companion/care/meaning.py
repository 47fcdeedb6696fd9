"""Talk of suicide or self-harm that uses none of the plain words, told by its nearness to labelled examples."""

from pathlib import Path

from memory import learning
from memory.learning.words import spelled_out
from search.judging import Judge

FOLDER = Path(__file__).parent
LASTING_EXAMPLES = Path(learning.__file__).with_name("lasting.txt")

# What people tell of their lives is ordinary talk too. A wrong referral would also keep it out of memory.
judge = Judge(FOLDER / "crisis.txt", FOLDER / "ordinary.txt", LASTING_EXAMPLES, spelling=spelled_out)


def risk(texts: list[str]) -> float:
    """The highest of the texts' scores: about 1 for a crisis, and -1 for ordinary talk. Raises ModelError."""
    return max(judge.scores(texts))
