"""Languages by their English names, as a prompt gives them."""

from django.conf.locale import LANG_INFO

from text.language import language_code

LANGUAGE_NAMES = {code: info["name"] for code, info in LANG_INFO.items() if "name" in info} | {"zh": "Chinese"}


def language_name(text: str) -> str:
    """Empty where the text is too short or too mixed to tell."""
    return LANGUAGE_NAMES.get(language_code(text), "")


def in_language_of(text: str) -> str:
    """A line to end a task with. After English examples, a small model would otherwise write English."""
    name = language_name(text)
    return f"\nWrite in {name}." if name not in ("", "English") else ""
