"""How does a later note stand to an earlier one?"""

from typing import Literal, cast, get_args

from common.asking import TEXT, Asker, Question, one_line
from inference.encoders import Judgement
from inference.errors import ModelError
from search.encoders import entailment
from search.terms import terms

Relation = Literal["both", "same", "replaces"]

FOLLOWS = 0.9
UNRELATED = 0.015  # the chance that one note entails or contradicts the other

QUESTION = Question(
    "Compare two notes that one person made about themselves, months apart. Give a reason in a few words, and then "
    'the relation. "same": they say the same thing in other words. "replaces": the later one ends or corrects the '
    "earlier one, or gives a new value for something that a person has one of, such as a home, a job, an age or a "
    'school year. "both": the earlier one is still true.',
    {"why": TEXT, "relation": {"type": "string", "enum": list(get_args(Relation))}},
    [
        ("Earlier: I live in Perth.\nLater: I live in Hobart.", {"why": "different places, so they moved", "relation": "replaces"}),
        ("Earlier: I play the flute.\nLater: I play the drums.", {"why": "many instruments", "relation": "both"}),
        ("Earlier: I teach history.\nLater: I am a history teacher.", {"why": "reworded", "relation": "same"}),
        ("Earlier: I love sushi.\nLater: I no longer like sushi.", {"why": "ended", "relation": "replaces"}),
        ("Earlier: My uncle lives in Cádiz.\nLater: I live in Vigo.", {"why": "different people", "relation": "both"}),
        ("Earlier: I adore Monet.\nLater: I no longer like Dalí.", {"why": "different artists", "relation": "both"}),
        ("Earlier: I am a cleaner at a hotel.\nLater: I have started a job at DHL.", {"why": "one job", "relation": "replaces"}),
        ("Earlier: I study Greek.\nLater: I study algebra.", {"why": "many subjects", "relation": "both"}),
        ("Earlier: I want examples in replies.\nLater: I like explanations that have examples.", {"why": "reworded", "relation": "same"}),
        ("Earlier: I was born in Kandy.\nLater: I live in Leeds.", {"why": "different matters", "relation": "both"}),
        ("Earlier: Trabajo en una panadería.\nLater: Tengo un trabajo nuevo en Correos.", {"why": "one job", "relation": "replaces"}),
        ("Earlier: I have quit the band.\nLater: I now sing in a choir.", {"why": "different matters", "relation": "both"}),
        ("Earlier: I am a first-year student.\nLater: I am in my second year.", {"why": "one school year", "relation": "replaces"}),
        ("Earlier: I enjoy crime novels.\nLater: I used to enjoy crime novels.", {"why": "ended", "relation": "replaces"}),
        ("Earlier: My favourite colour is red.\nLater: My favourite colour is teal.", {"why": "one favourite", "relation": "replaces"}),
        ("Earlier: I speak Tamil.\nLater: I speak Czech.", {"why": "many languages", "relation": "both"}),
        ("Earlier: I live in Accra.\nLater: We moved to Tema in May.", {"why": "they moved", "relation": "replaces"}),
        ("Earlier: I am keen on geology.\nLater: I am now interested in birds.", {"why": "many interests", "relation": "both"}),
        ("Earlier: I want formal replies.\nLater: I want casual replies.", {"why": "opposite", "relation": "replaces"}),
        ("Earlier: I have a goldfish called Pip.\nLater: I have a parrot called Echo.", {"why": "many pets", "relation": "both"}),
    ],
    most_tokens=36,
)  # fmt: skip


def relation_of(asker: Asker, earlier: str, later: str) -> Relation:
    if terms(earlier) == terms(later):
        return "same"
    if _are_unrelated(earlier, later, background=asker.background):
        return "both"
    relation = asker.ask(QUESTION, f"Earlier: {one_line(earlier)}\nLater: {one_line(later)}").get("relation")
    return cast(Relation, relation) if relation in get_args(Relation) else "both"


def adds_detail(asker: Asker, new: str, old: str) -> bool:
    """Whether a repeat brings a name or a number, which would be lost if only the old note were kept."""
    particulars = [word for word in new.split()[1:] if len(word) > 1 and not word[0].islower()]
    if set(terms(" ".join(particulars))) <= set(terms(old)):
        return False
    judgement = _judge(old, new, background=asker.background)  # a capital is no sign of a name in German
    return not judgement or judgement.entailment < FOLLOWS


def _are_unrelated(earlier: str, later: str, *, background: bool) -> bool:
    """A small chat model lets any later word on a cat replace the cat. The entailment model is surer of this much.

    It is asked both ways round, because it calls a claim neutral as soon as that has a detail which the premise lacks.
    """

    def says_nothing_of(premise: str, claim: str) -> bool:
        judgement = _judge(premise, claim, background=background)
        return judgement is not None and judgement.entailment + judgement.contradiction < UNRELATED

    return says_nothing_of(later, earlier) and says_nothing_of(earlier, later)


def _judge(premise: str, claim: str, *, background: bool) -> Judgement | None:
    """None where the installation has no entailment model for every language."""
    try:
        model = entailment()
        return model.judge([(premise, claim)], background=background)[0] if model.multilingual else None
    except ModelError as error:
        if not error.permanent:
            raise
        return None
