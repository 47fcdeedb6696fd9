"""An encoder's neural network, in whichever engine runs the encoders."""

from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from inference.errors import UnsuitableModel
from inference.model_files import read_config
from inference.weights import Weights

Head = Literal["mean", "first", "score", "span"]
Tokens = NDArray[np.int64]
Floats = NDArray[np.float32]
PREFIXES = ("bert.", "roberta.", "deberta.")


class Network(Protocol):
    longest: int  # tokens
    width: int

    def run(self, tokens: Tokens, segments: Tokens, mask: Floats) -> Floats:
        """One batch at a time: the caller keeps threads apart."""


class BertFolder:
    """What any engine needs to know of a BERT-family model's files."""

    families: tuple[str, ...] = ("bert", "roberta", "xlm-roberta")

    def __init__(self, folder: Path) -> None:
        config = read_config(folder)
        self._config = config
        if config.get("model_type") not in self.families or config.get("hidden_act") != "gelu":
            raise UnsuitableModel("it is not a BERT or RoBERTa model")
        self._weights = Weights(folder)
        self._prefix = next((p for p in PREFIXES if f"{p}embeddings.LayerNorm.bias" in self._weights.stored), "")
        self._first_position = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
        self.longest: int = config["max_position_embeddings"] - self._first_position
        self.width: int = config["hidden_size"]

    def _scoring_layers(self) -> tuple[str, str]:
        """The pooler and the classifier."""
        if "classifier.weight" in self._weights.stored:
            return f"{self._prefix}pooler.dense", "classifier"
        return "classifier.dense", "classifier.out_proj"
