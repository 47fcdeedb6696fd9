"""The text that a web page strikes out, raises or lowers, by its tags or by its CSS."""

import re
from collections.abc import Iterable
from contextlib import suppress

import cssselect2
import tinycss2
from lxml import etree

from rag.parsers.elements import Element
from rag.parsers.omissions import Omission

_PROPERTIES = {"text-decoration": "line", "text-decoration-line": "line", "vertical-align": "height"}
_MATTERS = re.compile(r"line-through|vertical-align\s*:\s*su", re.I)
_STRIKING_TAGS = ("del", "s", "strike")
_HEIGHT_TAGS = {"super": "sup", "sub": "sub"}
_DEEPEST = 200  # selectors are matched by recursion, and unclosed tags nest thousands deep


def apply_styles(root: Element, stylesheets: Iterable[str], omitted: set[Omission]) -> None:
    """Empty what is struck out, and turn what is raised or lowered into <sup> and <sub>."""
    ruled = _ruled(root, [*stylesheets, *(style.text or "" for style in root.iter("style"))])
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        style = ruled.get(element, {})
        if inline := element.get("style"):
            style = style | _declarations(inline)
        if "line-through" in style.get("line", "") or element.tag in _STRIKING_TAGS:
            _strike(element, omitted)
            walk.skip_subtree()
        elif element.tag == "span":
            element.tag = _HEIGHT_TAGS.get(style.get("height", ""), "span")


def _strike(element: Element, omitted: set[Omission]) -> None:
    """Rows and cells stay, so that the others keep their places."""
    if any(text.strip() for text in element.itertext()):
        omitted.add(Omission.STRUCK)
    element.text = None
    for inner in element.iterdescendants():
        inner.text = inner.tail = None
        if inner.tag not in ("td", "th"):
            inner.attrib.clear()


def _declarations(css: str) -> dict[str, str]:
    if not re.search("text-decoration|vertical-align", css, re.I):
        return {}
    return {
        _PROPERTIES[item.lower_name]: tinycss2.serialize(item.value).strip().lower()
        for item in tinycss2.parse_blocks_contents(css, skip_comments=True)
        if item.type == "declaration" and item.lower_name in _PROPERTIES
    }


def _ruled(root: Element, stylesheets: list[str]) -> dict[Element, dict[str, str]]:
    """What the stylesheets say of each element."""
    if not any(map(_MATTERS.search, stylesheets)):
        return {}
    matcher = cssselect2.Matcher()
    for rule in (rule for sheet in stylesheets for rule in tinycss2.parse_stylesheet(sheet)):
        if rule.type == "qualified-rule" and (style := _declarations(tinycss2.serialize(rule.content))):
            with suppress(cssselect2.SelectorError):  # a browser skips such a rule too
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, style)
    styles: dict[Element, dict[str, str]] = {}
    waiting = [(cssselect2.ElementWrapper.from_html_root(root), 0)]
    while waiting:
        node, depth = waiting.pop()
        for _, _, pseudo_element, style in matcher.match(node):
            if not pseudo_element:
                styles.setdefault(node.etree_element, {}).update(style)
        if depth < _DEEPEST:
            waiting += [(inner, depth + 1) for inner in node.iter_children()]
    return styles
