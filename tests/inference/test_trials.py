"""The trial of an engine, on the real engines."""

import pytest

from inference.prepare import tiny_models, trials

pytestmark = pytest.mark.parametrize("engine", ["openvino", "llamacpp"])


def test_an_engine_that_computes_rightly_passes(engine):
    assert trials._try_chat(engine)


@pytest.mark.parametrize("stage", ["self_attn.v_proj", "mlp.down_proj"])
def test_wrong_arithmetic_fails_although_the_reply_fits_the_schema(engine, stage, monkeypatch):
    write = tiny_models.write_safetensors

    def write_spoilt(path, weights):
        weights[f"model.layers.0.{stage}.weight"][:] = 0  # as if the engine's product came out empty
        write(path, weights)

    monkeypatch.setattr(tiny_models, "write_safetensors", write_spoilt)
    assert not trials._try_chat(engine)
