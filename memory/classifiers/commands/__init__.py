"""What a message wants of memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast, get_args

from text.classifier import Classifier, Scorer
from text.classifier.verdicts import Scores, best_of, scores_of

Command = Literal["none", "recall", "tell", "remember", "forget", "forget_and_ask", "forget_last", "forget_all"]
FORGETTING = ("forget", "forget_and_ask", "forget_last", "forget_all")
ASKING = ("recall", "tell")

classifier = Classifier(Path(__file__).parent, get_args(Command))

# The chat model must agree with these two as well.
MAY_BE_FORGETTING = 0.35
MAY_BE_REMEMBER = 0.3
MAY_BE_ASKING = 0.4
MAY_MEAN_ALL = 0.35  # its share of the score for forgetting; low, because the user is then asked first


def verdict(scores: Scores) -> Command:
    forgetting, asking = (sum(scores[label] for label in labels) for labels in (FORGETTING, ASKING))
    if forgetting >= max(MAY_BE_FORGETTING, asking, scores["remember"]):
        means_all = scores["forget_all"] >= MAY_MEAN_ALL * forgetting
        return "forget_all" if means_all else cast(Command, best_of(scores, FORGETTING))
    if asking >= max(MAY_BE_ASKING, scores["remember"]):
        return cast(Command, best_of(scores, ASKING))
    if scores["remember"] >= MAY_BE_REMEMBER:
        return "remember"
    return "none"


def judge(texts: Sequence[str], scores_by_meaning: Scorer) -> list[Command]:
    return [verdict(scores) for scores in scores_of(classifier, texts, scores_by_meaning)]
