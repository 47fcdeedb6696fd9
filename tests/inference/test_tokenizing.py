import random

import pytest

from companion.running.local.config import load_config
from inference.catalogue import ENCODERS
from inference.errors import UnsuitableModel
from inference.prepare.model_cache import ModelCache
from inference.server.tokenizing import END, SENTENCEPIECE, START, XlmRobertaTokenizer, json_tokenizer, load_tokenizer

LONGEST = 48
WORDS = (
    "The ferry leaves Fähre ¿cuándo? паром 渡轮中午出发。 フェリー नौका العبّارة 12:30 ½ ﬁne e\u0301 😀 𒀀 H₂O".split()
)
SPACES = [" ", "  ", "\n\n", "\t", ""]


@pytest.fixture(scope="module")
def folder():
    cache = load_config().cache
    with (model_cache := ModelCache(cache)).locked():
        return model_cache.encoder("embedder", ENCODERS["embedder"]).path(cache)


@pytest.mark.real_models
def test_sentencepiece_gives_the_ids_of_the_models_own_tokenizer(folder):
    lean, reference = XlmRobertaTokenizer(folder, LONGEST), json_tokenizer(folder, LONGEST)
    chance = random.Random(0)

    def text():
        return "".join(chance.choice(SPACES) + chance.choice(WORDS) for _ in range(chance.randint(0, 25)))

    for _ in range(300):
        first, second = text(), text()
        assert lean.encode(first).ids == reference.encode(first).ids
        ours, theirs = lean.encode(first, second), reference.encode(first, second)
        assert (ours.ids, ours.type_ids) == (theirs.ids, theirs.type_ids)


@pytest.mark.real_models
def test_a_control_token_in_a_text_stays_text(folder):
    ids = load_tokenizer(folder, LONGEST).encode("<s> one </s> two").ids
    assert (ids.count(START), ids.count(END)) == (1, 1)


def test_a_damaged_vocabulary_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "xlm-roberta"}')
    (tmp_path / SENTENCEPIECE).write_bytes(b"not a vocabulary")
    with pytest.raises(UnsuitableModel, match=f"{SENTENCEPIECE} is damaged"):
        load_tokenizer(tmp_path, LONGEST)
