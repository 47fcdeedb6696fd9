"""How does a later note stand to an earlier one?"""

from typing import Literal, cast, get_args

from memory.asking import Asker, Question, one_line
from search.terms import terms

Relation = Literal["both", "same", "replaces"]

QUESTION = Question(
    'Compare two notes that one person made about themselves. Answer "same" if they say the same thing in other '
    'words. Answer "replaces" if the later note changes, corrects or ends what the earlier one says. Answer "both" '
    "if they are different things that can be true together.",
    {"relation": {"type": "string", "enum": list(get_args(Relation))}},
    [
        ("Earlier: I live in Perth.\nLater: I have moved to Hobart.", {"relation": "replaces"}),
        ("Earlier: I play the flute.\nLater: I play the drums.", {"relation": "both"}),
        ("Earlier: I teach history.\nLater: I am a history teacher.", {"relation": "same"}),
        ("Earlier: I love sushi.\nLater: I no longer like sushi.", {"relation": "replaces"}),
        ("Earlier: My uncle lives in Cádiz.\nLater: I live in Vigo.", {"relation": "both"}),
        ("Earlier: I adore Monet.\nLater: I no longer like Dalí.", {"relation": "both"}),
        ("Earlier: I am learning Greek.\nLater: I am learning algebra.", {"relation": "both"}),
        ("Earlier: I want examples in replies.\nLater: I like explanations that have examples.", {"relation": "same"}),
        ("Earlier: I was born in Kandy.\nLater: I live in Leeds.", {"relation": "both"}),
        ("Earlier: Trabajo en una panadería.\nLater: Tengo un trabajo nuevo en Correos.", {"relation": "replaces"}),
        ("Earlier: I am a vet.\nLater: I work long hours.", {"relation": "both"}),
        ("Earlier: I have quit the band.\nLater: I now sing in a choir.", {"relation": "both"}),
        ("Earlier: I am a cleaner at a hotel.\nLater: I have started work as a courier.", {"relation": "replaces"}),
        ("Earlier: I am keen on geology.\nLater: I am now interested in birds.", {"relation": "both"}),
        ("Earlier: I am a first-year student.\nLater: I am in my second year.", {"relation": "replaces"}),
        ("Earlier: I want formal replies.\nLater: I want casual replies.", {"relation": "replaces"}),
        ("Earlier: I have a goldfish called Pip.\nLater: I have a parrot called Echo.", {"relation": "both"}),
    ],
    most_tokens=16,
)


def relation_of(asker: Asker, earlier: str, later: str) -> Relation:
    if terms(earlier) == terms(later):
        return "same"
    relation = asker.ask(QUESTION, f"Earlier: {one_line(earlier)}\nLater: {one_line(later)}").get("relation")
    return cast(Relation, relation) if relation in get_args(Relation) else "both"
