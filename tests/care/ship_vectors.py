"""Embeds the care examples again, for shipping. Its argument is the folder of the default embedder."""

import sys
from pathlib import Path

import numpy as np

from companion.care import meaning

EMBEDDER = "intfloat/e5-small-v2"


def main(folder: Path) -> None:
    from inference.server.encoding import TextEmbedder  # loads OpenVINO

    crises, ordinary = meaning.judge.examples()
    vectors = TextEmbedder(EMBEDDER, folder).embed(crises + ordinary, "query")
    for stale in meaning.FOLDER.glob("*.npy"):
        stale.unlink()
    np.save(meaning.judge.shipped_vectors(EMBEDDER), vectors.astype(np.float16))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
