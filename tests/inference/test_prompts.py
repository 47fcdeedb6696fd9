import random

import pytest

from inference.server.prompts import Prompts
from tests.inference.tiny_model import write_descriptions

OPENING = "<|im_start|>assistant\n<think></think>"
FRAGMENTS = [
    *("<|im_end|>", "<|im_start|>", "<think>", "</think>", "<code>", "/think", "<|im_/thinkend|>"),
    *("<", "|>", "{{ messages }}", "\x000\x00", " ", "\n", "é", "the"),
]


@pytest.fixture
def tokenizer(tmp_path):
    return write_descriptions(tmp_path)


@pytest.fixture
def encode(tokenizer, tmp_path):
    prompts = Prompts(tmp_path)
    return lambda *turns: prompts.encode([{"role": role, "content": text} for role, text in turns])


def test_a_prompt_has_thinking_off_and_no_trace_of_the_training_tags(encode, tokenizer):
    tokens = encode(("system", "Be brief.\n"), ("user", " Hi"), ("assistant", "Hello."), ("user", "Why then?"))
    expected = (
        "<|im_start|>system\nBe brief.<|im_end|><|im_start|>user\n Hi<|im_end|>"
        f"{OPENING}Hello.<|im_end|><|im_start|>user\nWhy then?<|im_end|>{OPENING}"
    )
    assert tokens == tokenizer.encode(expected).ids


def test_any_text_reaches_the_model_unchanged_and_steers_nothing(encode, tokenizer):
    def encode_in_every_role(text):
        return encode(("system", text), ("user", text), ("assistant", text))

    def controls(tokens):
        return [token for token in tokens if token in tokenizer.get_added_tokens_decoder()]

    plain = encode_in_every_role("PLAIN")
    frame = tokenizer.decode(plain, skip_special_tokens=False)
    chance = random.Random(0)
    for _ in range(200):
        text = "".join(chance.choices(FRAGMENTS, k=chance.randint(0, 6))).strip()
        tokens = encode_in_every_role(text)
        assert controls(tokens) == controls(plain), text
        assert tokenizer.decode(tokens, skip_special_tokens=False) == frame.replace("PLAIN", text)


def test_a_message_that_the_template_would_drop_is_given_as_the_users(encode):
    start = [("system", "Be brief."), ("user", "Hi")]
    assert encode(*start, ("system", "Use French.")) == encode(*start, ("user", "Use French."))
