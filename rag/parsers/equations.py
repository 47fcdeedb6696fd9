"""Equations on one line, such as (a+b)/2, from Office's OMML and from MathML."""

import re
from collections.abc import Callable, Iterable

from rag.parsers.appearance import grouped
from rag.parsers.elements import Element, attribute, child, name_of

_INVISIBLE_OPERATORS = str.maketrans({"\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": ""})
_ENDS_IN_SCRIPT = re.compile(r"[_^][^\W_]+$")
_MATHML_SCRIPTS = {"msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}
_MATHML_UNSEEN = {"annotation", "annotation-xml", "mphantom"}


class _Fraction(str):
    """Whether it needs brackets depends on what stands beside it."""


def _fraction(numerator: str, denominator: str) -> str:
    below = grouped(denominator.strip())
    if below.isalpha() and len(below) > 1:
        below = f"({below})"  # a/bc could be taken for (a/b)c
    return _Fraction(f"{grouped(numerator.strip())}/{below}")


def _script(operator: str, text: str) -> str:
    return operator + grouped(text.strip()) if text.strip() else ""


def _root(degree: str, radicand: str) -> str:
    return f"({radicand})^(1/{grouped(degree)})" if degree.strip() not in ("", "2") else f"√({radicand})"


def _base(text: str) -> str:
    return f"({text})" if isinstance(text, _Fraction) else text


def _row(terms: Iterable[str]) -> str:
    """Terms side by side, kept apart where they would run into one number or name."""
    parts = [term for term in terms if term]
    if len(parts) == 1:
        return parts[0]
    written = []
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if isinstance(part, _Fraction):
            if before.rstrip()[-1:].isdigit() and re.fullmatch(r"\d+/\d+", part):
                part = f" {part} " if after[:1].isalnum() else f" {part}"  # a mixed number
            elif re.match(r"[\w)]", before[-1:]) or re.match(r"[\w(√]", after):
                part = f"({part})"
        elif part[0].isalnum() and _ENDS_IN_SCRIPT.search(before[-30:]):
            part = f" {part}"
        written.append(part)
    return "".join(written)


def _in_sentence(equation: str) -> str:
    """The whole part of a mixed number may stand in the text before it."""
    return f" {equation}" if re.match(r"\d+/", equation) else equation


def omml(element: Element, read_run: Callable[[Element], str]) -> str:
    """`read_run` gives the text of a run, which may be struck out like any other."""
    return _in_sentence(_omml(element, read_run))


def _omml(element: Element, read_run: Callable[[Element], str]) -> str:
    name = name_of(element)
    if name == "r":
        return read_run(element)
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""
    named = [(name_of(part), _omml(part, read_run)) for part in element]
    parts = [text for _, text in named if text]
    by_name = dict(named)
    if not parts:
        return ""

    def setting(key: str, usual: str) -> str:
        found = child(element, name + "Pr", key)
        return usual if found is None else attribute(found, "val")

    body = by_name.get("e", "")
    scripts = _script("_", by_name.get("sub", "")) + _script("^", by_name.get("sup", ""))
    match name:
        case "f" if setting("type", "") == "noBar":
            return " over ".join(parts)
        case "f":
            return _fraction(by_name.get("num", ""), by_name.get("den", ""))
        case "sSup" | "sSub" | "sSubSup":
            return _base(body) + scripts
        case "sPre":
            return f" {scripts} {body}"
        case "limLow" | "limUpp":
            return body + _script("_" if name == "limLow" else "^", by_name.get("lim", ""))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{scripts} {body}"
        case "rad":
            return _root(by_name.get("deg", ""), body)
        case "acc":
            return grouped(body) + setting("chr", "\u0302")
        case "bar":
            return grouped(body) + ("\u0305" if setting("pos", "bot") == "top" else "\u0332")
        case "func":
            return f"{by_name.get('fName', '')} {grouped(body)}"
        case "mr":
            return ", ".join(parts)
        case "m" | "eqArr":
            return "; ".join(parts)
    return _row(parts)


def mathml_name(element: Element) -> str:
    """An HTML parser leaves the namespace's prefix in the tag."""
    return name_of(element).rpartition(":")[2]


def mathml(element: Element) -> str:
    return _in_sentence(_mathml(element))


def _mathml(element: Element) -> str:
    name = mathml_name(element)
    if name in _MATHML_UNSEEN or (name == "menclose" and "strike" in element.get("notation", "")):
        return ""
    if name in ("mtext", "ms"):
        return f" {''.join(element.itertext())} "
    if name == "mspace" and not len(element):
        return " "
    if not len(element):
        text = (element.text or "").strip().translate(_INVISIBLE_OPERATORS)
        return f" {text} " if name == "mi" and len(text) > 1 else text  # such as sin
    parts = [_mathml(part) for part in element]
    first, second = [*parts, ""][:2]
    match name:
        case "mfrac" if re.fullmatch(r"0[a-z]*", element.get("linethickness", "")):
            return f"{first} over {second}"
        case "mfrac":
            return _fraction(first, second)
        case "msqrt":
            return _root("", _row(parts))
        case "mroot":
            return _root(second, first)
        case "mfenced":
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtr" | "mlabeledtr":
            return ", ".join(parts)
        case "mtable":
            return "; ".join(parts)
        case "mmultiscripts":
            return _multiscripts([mathml_name(part) for part in element], parts)
        case _ if name in _MATHML_SCRIPTS:
            return _base(first).rstrip() + "".join(map(_script, _MATHML_SCRIPTS[name], parts[1:]))
    return _row(parts)


def _multiscripts(names: list[str], parts: list[str]) -> str:
    """A base with pairs of a subscript and a superscript after it and before it, as an isotope has."""
    divide = names.index("mprescripts") if "mprescripts" in names else len(names)
    after = "".join(map(_script, "_^" * len(parts), parts[1:divide]))
    before = "".join(map(_script, "_^" * len(parts), parts[divide + 1 :]))
    return f" {before} {parts[0]}{after}"
