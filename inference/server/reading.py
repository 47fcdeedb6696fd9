"""The reader: finds the words of a text that answer a question, or that there are none."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from inference.encoders import Reading
from inference.engines import EngineName
from inference.server.encoding import LONGEST_CHARACTERS, LONGEST_TOKENS, Turn
from inference.server.opening import open_network
from inference.server.tokenizing import json_tokenizer

LONGEST_ANSWER_TOKENS = 40
NO_ANSWER = Reading(0, 0, -100.0)


class TextReader:
    def __init__(self, folder: Path, engine: EngineName = "openvino") -> None:
        self._bert = open_network(folder, "span", engine)
        self._tokenizer = json_tokenizer(folder, min(self._bert.longest, LONGEST_TOKENS))  # it tells where tokens stand

    def read(self, question: str, texts: Sequence[str], turn: Turn = nullcontext) -> list[Reading]:
        return [self._read(question, text, turn) for text in texts]

    def _read(self, question: str, text: str, turn: Turn) -> Reading:
        encoded = self._tokenizer.encode(question[:LONGEST_CHARACTERS], text[:LONGEST_CHARACTERS])
        of_text = [position for position, part in enumerate(encoded.sequence_ids) if part == 1]
        if not of_text:
            return NO_ANSWER
        tokens = np.array([encoded.ids])
        with turn():
            starts, ends = self._bert.run(tokens, np.array([encoded.type_ids]), np.ones(tokens.shape, np.float32))[0].T
        lengths = np.subtract.outer(of_text, of_text).T
        spans = np.add.outer(starts[of_text], ends[of_text])
        spans[(lengths < 0) | (lengths >= LONGEST_ANSWER_TOKENS)] = -np.inf
        first, last = divmod(int(spans.argmax()), len(of_text))
        # The model says "no answer" by pointing at the first token.
        margin = float(spans[first, last] - starts[0] - ends[0])
        return Reading(encoded.offsets[of_text[first]][0], encoded.offsets[of_text[last]][1], margin)
