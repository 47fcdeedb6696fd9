import numpy as np
import pytest

from inference.prepare.convert import convert
from inference.prepare.fetch import GRAPH
from inference.server.runtime import ov
from tests.inference.tiny_model import VOCABULARY, reference_logits, write_descriptions, write_weights

TOKENS = np.random.default_rng(1).integers(0, VOCABULARY, 24)
EXACT = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}


def converted_logits(folder):
    """The second half of the tokens attends to the first through the cache of keys."""
    request = ov.Core().compile_model(folder / GRAPH, "CPU", EXACT).create_infer_request()
    rows = []
    for positions in np.split(np.arange(len(TOKENS)), 2):
        inputs = {
            "input_ids": TOKENS[None, positions],
            "position_ids": positions[None],
            "attention_mask": np.ones((1, positions[-1] + 1), np.int64),
            "beam_idx": np.zeros(1, np.int32),
        }
        rows.append(request.infer(inputs)["logits"][0])
    return np.concatenate(rows)


@pytest.mark.parametrize("rotates", [(1, 1, 1, 0), (0, 1, 0, 1)])
def test_a_converted_smollm3_rotates_only_the_layers_that_its_config_names(rotates, tmp_path):
    write_descriptions(tmp_path, rotates)
    weights = write_weights(tmp_path, len(rotates))
    convert(tmp_path, tmp_path / "converted", "tiny")
    logits = converted_logits(tmp_path / "converted")
    assert np.abs(logits - reference_logits(weights, rotates, TOKENS)).max() < 0.02
    assert np.abs(logits - reference_logits(weights, (1, 1, 1, 1), TOKENS)).max() > 0.2
