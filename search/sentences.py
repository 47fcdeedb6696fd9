"""The earlier address of `text.sentences`, which programs may still import."""

from text.sentences import sentences, trimmed

__all__ = ["sentences", "trimmed"]
