import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(text: str) -> str:
    """The text without NUL and broken surrogates, which PostgreSQL rejects."""
    return _UNSTORABLE.sub("", text)
