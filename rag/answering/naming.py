"""The files and pages that a message names."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.db.models import Q

from rag.access import Scope
from rag.models import Passage

MOST_FRAGMENTS = 8
MOST_CANDIDATES = 200
MOST_PAGES = 10

# Part of a file's name, and no ordinary word: it has a dot, a dash, an underscore or a digit inside.
_FRAGMENT = re.compile(r"(?<!\w)(?:\w{1,100}(?:[.-]\w{1,100}){1,10}|[^\W\d_]{1,100}[\d_]\w{0,100})")
_NUMBERS = r"\d{1,5}(?:(?: ?[-–] ?| to |, ?| and )\d{1,5}){0,10}"
_PAGES = re.compile(rf"\b(?:pages? ?|pg\.? ?|pp?\. ?)({_NUMBERS})\b", re.IGNORECASE)
_CHAPTER = re.compile(r"(?<![^\W_])ch(?:apter|ap)?[ ._-]{0,2}0{0,2}(\d{1,3})(?!\d)", re.IGNORECASE)
_RANGE = re.compile(r"(\d+)(?:(?: ?[-–] ?| to )(\d+))?")


@dataclass(frozen=True)
class Named:
    document_ids: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.document_ids)

    def removed_from(self, query: str) -> str:
        """A file's name is in none of its passages, and would only blur the search."""
        bare = query
        for name in self.names:
            bare = _whole(name).sub("the document", bare)
        return bare


def documents_named(text: str, scope: Scope) -> Named:
    """A name counts with its ending, or without one where it cannot be taken for an ordinary word."""
    fragments = sorted(set(_FRAGMENT.findall(text)), key=len, reverse=True)[:MOST_FRAGMENTS]
    if not fragments:
        return Named()
    alike = Q.create([("name__icontains", fragment) for fragment in fragments], connector=Q.OR)
    candidates = scope.documents().filter(alike, passage_count__gt=0).order_by("-pk")
    found: dict[int, str] = {}
    for pk, name in candidates.values_list("pk", "name")[:MOST_CANDIDATES]:
        path = PurePosixPath(name)
        if _FRAGMENT.search(path.name) and _whole(path.name).search(text):
            found[pk] = path.name
        elif _FRAGMENT.search(path.stem) and _whole(path.stem).search(text) and not _is_topic(pk, path.stem):
            found[pk] = path.stem
    return Named(list(found), sorted(set(found.values()), key=len, reverse=True))


def pages_named(text: str) -> list[int]:
    pages: list[int] = []
    for named in _PAGES.findall(text):
        for first, last in _RANGE.findall(named):
            pages += range(int(first), int(last or first) + 1)[:MOST_PAGES]
    return list(dict.fromkeys(pages))[:MOST_PAGES]


def chapter_named(text: str) -> int | None:
    """Its number, in an English query, a heading or a file's name."""
    found = _CHAPTER.search(text)
    return int(found[1]) if found else None


def _is_topic(document_id: int, stem: str) -> bool:
    """A file called CO2.pdf speaks of CO2, and a question about that does not name the file."""
    return Passage.objects.filter(document=document_id, text__icontains=stem).exists()


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", re.IGNORECASE)
