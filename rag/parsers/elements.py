"""Reading the elements of XML and HTML. Names are matched without their namespaces."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str:
    items = element.items() if element is not None else []
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return element


def every(element: Element, *names: str) -> Iterator[Element]:
    return element.iter(*("{*}" + name for name in names))


def is_true(value: str) -> bool:
    return value in ("1", "true", "on")


def is_on(switch: Element | None) -> bool:
    """An element such as <strike/> holds unless its value says otherwise."""
    return switch is not None and is_true(attribute(switch, "val") or "true")


def count_of(text: str, most: int, default: int = 1) -> int:
    return min(int(text), most) if text.isdecimal() else default
