"""A small model may be told of an allergy and still suggest the food, so code checks its reply."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from memory.models import Memory
from search.terms import content_terms, terms

_ALLERGEN = re.compile(r"(?:allergic|allergy|intolerant) to ([\w ,-]+)|([\w-]+) (?:allergy|intoleran)", re.IGNORECASE)
_HEEDED = re.compile(r"allerg|intoleran|\b(?:avoid|without|instead of|free)\b", re.IGNORECASE)


def caution(reply: str, given: Sequence[Memory]) -> str:
    """Markdown to append if the reply names an allergen from these memories as if it were harmless, or ""."""
    careless = {
        term for sentence in re.split(r"[.!?\n]", reply) if not _HEEDED.search(sentence) for term in terms(sentence)
    }
    for memory in given:
        if found := _ALLERGEN.search(memory.text):
            if careless.intersection(content_terms(found[1] or found[2])):
                return "\n\n**" + _("Careful: this may not be safe, given what you told me about an allergy.") + "**"
    return ""
