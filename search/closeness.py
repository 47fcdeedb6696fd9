"""Cosines on the default embedder's scale: about 0.55 for unrelated texts, and over 0.7 for related ones."""

from inference.encoders import is_e5

# E5 puts even unrelated texts at about 0.79. Stretched so, its cosines fall about where the default embedder's do.
E5_STRETCH = 2.1


def stretch(embedder_name: str) -> float:
    return E5_STRETCH if is_e5(embedder_name) else 1.0


def closeness(cosine: float, embedder_name: str) -> float:
    return 1 - stretch(embedder_name) * (1 - cosine)
