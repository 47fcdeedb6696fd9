"""Tiny models, on which an engine can be tried in a moment and without a download."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH = 64
END = "<|im_end|>"
LETTERS = "abcd"  # those that the counting model knows


def write_chat_model(folder: Path) -> None:
    """Its weights are random."""
    tokenizer = _write_tokenizer(folder)
    _write_chat_config(folder, tokenizer, tied=True)
    _write_random_weights(folder, _chat_shapes(tokenizer))


def write_counting_model(folder: Path) -> None:
    """A chat model that answers with whichever of LETTERS is commonest in its prompt.

    Each stage hands the count on in dimensions of its own, so the answer needs them all.
    The weights are whole numbers and the margin is wide, so no engine's rounding changes it.
    """
    tokenizer = _write_tokenizer(folder)
    _write_chat_config(folder, tokenizer, tied=False)
    shapes = _chat_shapes(tokenizer) | {"lm_head.weight": (tokenizer.get_vocab_size(), WIDTH)}
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name in shapes:
        if "norm" in name:
            weights[name][:] = 1
    weights["model.embed_tokens.weight"][:, -1] = 1  # so that no token's vector is empty
    for number, letter in enumerate(LETTERS):
        token = tokenizer.token_to_id(letter)
        seen, counted, answered = range(3 * number, 3 * number + 3)
        weights["model.embed_tokens.weight"][token, seen] = 1
        # With no queries or keys, attention takes the mean over the prompt.
        weights["model.layers.0.self_attn.v_proj.weight"][seen, seen] = 1
        weights["model.layers.0.self_attn.o_proj.weight"][counted, seen] = 1
        weights["model.layers.0.mlp.gate_proj.weight"][counted, counted] = 1
        weights["model.layers.0.mlp.up_proj.weight"][counted, counted] = 1
        weights["model.layers.0.mlp.down_proj.weight"][answered, counted] = 1
        weights["lm_head.weight"][token, answered] = 4
    write_safetensors(folder / "model.safetensors", weights)


def _write_chat_config(folder: Path, tokenizer: Tokenizer, *, tied: bool) -> None:
    config = {
        "model_type": "llama",
        "num_hidden_layers": 1,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 1,
        "max_position_embeddings": 512,
        "rms_norm_eps": 1e-6,
        "vocab_size": tokenizer.get_vocab_size(),
        "eos_token_id": tokenizer.token_to_id(END),
        "tie_word_embeddings": tied,
    }
    (folder / "config.json").write_text(json.dumps(config))


def _chat_shapes(tokenizer: Tokenizer) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"embed_tokens": (tokenizer.get_vocab_size(), WIDTH), "norm": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"layers.0.{name}"] = (WIDTH,)
    for name in ("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"):
        shapes[f"layers.0.{name}_proj"] = (WIDTH, WIDTH)
    return {f"model.{name}.weight": shape for name, shape in shapes.items()}


def write_encoder(folder: Path) -> None:
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": 1,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 1,
        "max_position_embeddings": WIDTH,
        "layer_norm_eps": 1e-12,
        "vocab_size": WIDTH,
    }
    (folder / "config.json").write_text(json.dumps(config))
    shapes: dict[str, tuple[int, ...]] = {"embeddings.token_type_embeddings.weight": (2, WIDTH)}
    for table in ("word", "position"):
        shapes[f"embeddings.{table}_embeddings.weight"] = (WIDTH, WIDTH)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes[f"{name}.LayerNorm.weight"] = shapes[f"{name}.LayerNorm.bias"] = (WIDTH,)
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        shapes[f"encoder.layer.0.{name}.weight"] = (WIDTH, WIDTH)
        shapes[f"encoder.layer.0.{name}.bias"] = (WIDTH,)
    _write_random_weights(folder, shapes)


def write_safetensors(path: Path, weights: dict[str, NDArray[np.float32]]) -> None:
    entries = {}
    content = b""
    for name, values in weights.items():
        offsets = [len(content), len(content) + values.nbytes]
        entries[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": offsets}
        content += values.tobytes()
    header = json.dumps(entries).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + content)


def _write_random_weights(folder: Path, shapes: dict[str, tuple[int, ...]]) -> None:
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    write_safetensors(folder / "model.safetensors", weights)


def _write_tokenizer(folder: Path) -> Tokenizer:
    """A token for each byte, and one merge, without which the engines refuse it."""
    symbols = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "th"]
    tokenizer = Tokenizer(models.BPE({symbol: number for number, symbol in enumerate(symbols)}, [("t", "h")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([END])
    tokenizer.save(str(folder / "tokenizer.json"))
    template = "{% for message in messages %}{{ message.content }}{% endfor %}"
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": END, "chat_template": template}))
    return tokenizer
