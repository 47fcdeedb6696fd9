"""The numbers that Word puts before list items and headings, which are not in their text."""

import re

from rag.parsers.appearance import BOXES, in_font
from rag.parsers.elements import Element, attribute, child, count_of, every

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}  # fmt: skip


class Numbering:
    def __init__(self, part: Element) -> None:
        schemes = {attribute(scheme, "abstractNumId"): scheme for scheme in every(part, "abstractNum")}
        self.lists: dict[str, tuple[str, dict[int, Element]]] = {}
        self.restarts: dict[tuple[str, int], int] = {}
        self.counts: dict[str, dict[int, int]] = {}
        for item in every(part, "num"):
            list_id = attribute(item, "numId")
            scheme = attribute(child(item, "abstractNumId"), "val")
            levels = [*every(schemes.get(scheme, item), "lvl"), *every(item, "lvl")]
            self.lists[list_id] = scheme, {_depth(level): level for level in levels}
            for start in every(item, "startOverride"):
                self.restarts[list_id, _depth(start.getparent())] = count_of(attribute(start, "val"), 9999)

    def next_label(self, list_id: str, depth: int) -> str:
        scheme, levels = self.lists.get(list_id, ("", {}))
        if depth not in levels:
            return ""

        def setting(level: int, name: str) -> str:
            return attribute(child(levels.get(level), name), "val")

        def number(level: int) -> str:
            return _spelled(counts.get(level, count_of(setting(level, "start"), 9999)), setting(level, "numFmt"))

        counts = {level: count for level, count in self.counts.get(scheme, {}).items() if level <= depth}
        following = counts[depth] + 1 if depth in counts else count_of(setting(depth, "start"), 9999)
        counts[depth] = self.restarts.pop((list_id, depth), following)
        self.counts[scheme] = counts
        if setting(depth, "numFmt") == "bullet":
            bullet = in_font(setting(depth, "lvlText"), attribute(child(levels[depth], "rPr", "rFonts"), "ascii"))
            return f"{bullet} " if bullet in BOXES else "• "
        return re.sub(r"%(\d)", lambda match: number(int(match[1]) - 1), setting(depth, "lvlText")) + " "


def _depth(element: Element | None) -> int:
    return count_of(attribute(element, "ilvl"), 8, 0)


def _spelled(number: int, style: str) -> str:
    text = "" if style == "none" else str(number)
    if style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman"):
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
