"""Take the menus, banners and footers off a web page. In doubt, text stays."""

import re

from rag.parsers.elements import Element

_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "toolbar"}
_LINK_LISTS = re.compile(r"(^|[\s_-])(nav|navbar|navbox|navigation|menu|sidebar|breadcrumbs?|toc|footer|share|social|related|pagination|catlinks|dropdown)($|[\s_-])", re.I)  # fmt: skip
_CONTROLS = re.compile(
    r"editsection|headerlink|skip-?(link|to)|jump-link|noprint|cookie-?(banner|notice|consent)", re.I
)


def drop(element: Element) -> None:
    element.clear(keep_tail=True)


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def drop_navigation(root: Element) -> None:
    total = _length(root)
    for element in list(root.iter("*")):
        if element.tag not in ("html", "body", "main") and _is_navigation(element, total):
            drop(element)


def _is_navigation(element: Element, total: int) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    is_marked = element.tag in ("nav", "button") or element.get("role") in _ROLES or _CONTROLS.search(names)
    if not (is_marked or element.tag in ("header", "footer", "aside") or _LINK_LISTS.search(names)):
        return False
    length = _length(element)
    if element.find(".//main") is not None or element.xpath(".//h1[not(.//a)] | parent::h2 | parent::h3"):
        return bool(_CONTROLS.search(names)) and length < 20
    linked = sum(map(_length, element.iter("a")))
    if length - linked > max(0.5 * total, 200):
        return False
    is_site_footer = element.tag == "footer" and not element.xpath(
        "ancestor::article | ancestor::main | ancestor::section | ancestor::blockquote"
    )
    return bool(is_marked) or linked > (0.2 if is_site_footer else 0.5) * length
