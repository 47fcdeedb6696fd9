import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def clean_text(text: str) -> str:
    """The text without NUL and broken surrogates, which PostgreSQL rejects."""
    return _UNSTORABLE.sub("", text)


def as_markdown(text: str) -> str:
    """Markdown that shows just these characters."""
    return re.sub(r"[\\`*_\[\]<>#$|~]", r"\\\g<0>", text)
