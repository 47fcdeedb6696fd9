import random

import pytest

from companion.running.local.config import load_config
from inference.catalogue import ENCODERS
from inference.errors import UnsuitableModel
from inference.prepare.model_cache import ModelCache
from inference.server.entailment import TextEntailment
from inference.server.tokenizing import json_tokenizer, load_tokenizer

WORDS = "The ferry leaves Fähre ¿cuándo? паром 渡轮中午出发。 フェリー नौका العبّارة 12:30 ½ ﬁne 😀 𒀀 H₂O".split()


@pytest.fixture(scope="module")
def folder():
    cache = load_config().cache
    with (model_cache := ModelCache(cache)).locked():
        return model_cache.encoder("entailment", ENCODERS["entailment"]).path(cache)


@pytest.mark.real_models
def test_the_rebuilt_tokenizer_gives_the_ids_of_the_models_own(folder):
    lean, reference, chance = load_tokenizer(folder, 48), json_tokenizer(folder, 48), random.Random(0)

    def text():
        return "".join(chance.choice(WORDS) + chance.choice([" ", "  ", "\n"]) for _ in range(chance.randint(1, 12)))

    for _ in range(300):
        first, second = text(), text()
        assert lean.encode(first, second).ids == reference.encode(first, second).ids
    assert lean.encode("one [SEP] two").ids.count(reference.token_to_id("[SEP]")) == 1


@pytest.mark.real_models
def test_it_tells_what_follows_from_what_contradicts_across_languages(folder):
    claims = ["The boat departs at twelve.", "Hay un ferry.", "The ferry never leaves.", "It is blue."]
    same, spanish, opposite, unrelated = TextEntailment(folder).judge(
        [("The ferry leaves at twelve.", claim) for claim in claims]
    )
    assert min(same.entailment, spanish.entailment, opposite.contradiction) > 0.5 > unrelated.entailment


def test_a_classifier_of_something_else_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"id2label": {"0": "happy", "1": "sad"}}')
    with pytest.raises(UnsuitableModel, match="entailment"):
        TextEntailment(tmp_path)
