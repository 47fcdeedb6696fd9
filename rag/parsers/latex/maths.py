"""LaTeX's maths on one line, written as the equations of other formats are."""

import html
import re
import unicodedata
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from lxml import etree

from rag.parsers.cleaning import one_line
from rag.parsers.elements import Element, every, name_of
from rag.parsers.equations import mathml

_UNPRINTED = re.compile(r"\\(label|tag\*?)\{[^{}]*\}|\\(nonumber|notag|ensuremath|xspace)\b")
_ALIGNED = re.compile(r"\\(begin|end)\{(aligned|split|gathered)\}")
_LAYOUT = re.compile(r"\\begin\{|\\end\{|\\\\\*?(\[[^\[\]]*\])?|\\.|[&{}]", re.S)
_STYLED_LETTERS = re.compile("[\U0001d400-\U0001d7ff]+")  # which nobody types into a search
_ACCENTS = dict(zip("^→¯―˙¨~", "\u0302\u20d7\u0304\u0305\u0307\u0308\u0303", strict=True))


def equation_lines(source: str) -> list[str]:
    return [_readable(line) for line in _lines(_ALIGNED.sub("", _UNPRINTED.sub("", source))) if line.strip()]


def _lines(source: str) -> list[str]:
    """Without the marks that align them. Those inside a matrix or a group stay."""
    lines: list[list[str]] = [[]]
    at = depth = 0
    for mark in _LAYOUT.finditer(source):
        depth += {r"\begin{": 2, "{": 1, "}": -1}.get(mark[0], 0)  # \end{…} closes once, and \begin{…} opens once
        if depth == 0 and (mark[0] == "&" or mark[0].startswith("\\\\")):
            lines[-1].append(source[at : mark.start()])
            at = mark.end()
            if mark[0] != "&":
                lines.append([])
    lines[-1].append(source[at:])
    return [" ".join(line) for line in lines]


def _readable(line: str) -> str:
    try:
        root = etree.fromstring(tostring(convert_to_element(line)))
    except Exception:  # latex2mathml's errors share no base. What it cannot read stays as the author wrote it
        return one_line(line)
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        if name_of(element) == "mo" and element.text.isalpha():
            element.tag = "mi"  # a named operator, which needs spaces around it
    for element in list(every(root, "mover")):
        _combine_accent(element)
    text = _STYLED_LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), mathml(root))
    return one_line(text.replace("^∘", "°").replace("^′", "′"))


def _combine_accent(mover: Element) -> None:
    """Or a hat would read as a power."""
    if accent := _ACCENTS.get(mover[-1].text or ""):
        mover.tag, mover[-1].text = "mrow", accent
