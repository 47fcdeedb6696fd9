"""What Word, PowerPoint and Excel share: text in shapes, tables, charts, diagrams and equations."""

from collections.abc import Iterator

from rag.parsers.cleaning import raised, table_blocks
from rag.parsers.document import Block
from rag.parsers.office.package import Element, Package, attribute, child, every, name_of

_OPERATORS = {"den": "/", "sup": "^", "sub": "_"}


def paragraphs(element: Element) -> list[str]:
    return [text for paragraph in every(element, "p") if (text := _inline(paragraph)).strip()]


def _inline(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        is_raised = attribute(child(element.getparent(), "rPr"), "baseline").strip("0%").isdecimal()
        return raised(element.text or "") if is_raised else element.text or ""
    if name == "oMath":
        return equation(element)
    return "\n" if name == "br" else "".join(map(_inline, element[:1] if name == "AlternateContent" else element))


def equation(element: Element) -> str:
    """On one line, such as (a+b)/2."""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    parts = [equation(part) for part in element]
    text, settings = "".join(parts), child(element, name + "Pr")

    def sign(setting: str, usual: str) -> str:
        return usual if child(settings, setting) is None else attribute(child(settings, setting), "val")

    if name in ("num", *_OPERATORS) and text:
        return _OPERATORS.get(name, "") + (text if text.isalnum() else f"({text})")
    if name == "d":
        return sign("begChr", "(") + ", ".join(filter(None, parts)) + sign("endChr", ")")
    if name == "nary":
        return f"{sign('chr', '∫')}{''.join(parts[:-1])} {''.join(parts[-1:])}"
    if name == "rad":
        return f"{''.join(parts[:-1])}√({''.join(parts[-1:])})"
    return " ".join(filter(None, parts)) if name in ("func", "m", "mr", "eqArr") else text


def table(element: Element) -> list[Block]:
    rows = every(element, "tr")
    return table_blocks([" ".join(paragraphs(cell)) for cell in every(row, "tc")] for row in rows)


def embedded(graphic: Element, package: Package, links: dict[str, tuple[str, str]]) -> Iterator[Block]:
    """The charts and SmartArt that a graphic refers to."""
    for reference in every(graphic, "chart", "relIds"):
        if link := links.get(attribute(reference, "id") or attribute(reference, "dm")):
            part = package.xml(link[1])
            yield from (Block("paragraph", text) for text in paragraphs(part))
            yield from _chart_data(part)


def _chart_data(chart: Element) -> list[Block]:
    header = [""]
    rows: dict[object, list[str]] = {}
    for series in every(chart, "ser"):
        points: dict[str, dict[str, str]] = {}
        for part in series:
            for point in every(part, "pt"):
                points.setdefault(name_of(part), {}).setdefault(point.get("idx", ""), "".join(point.itertext()).strip())
        labels = points.get("cat") or points.get("xVal") or {}
        for index, value in (points.get("val") or points.get("yVal") or {}).items():
            row = rows.setdefault((index, labels.get(index, "")), [labels.get(index, "")])
            row += [*[""] * (len(header) - len(row)), _rounded(value)]
        header.append(" ".join(points.get("tx", {}).values()))
    return table_blocks([header, *rows.values()])


def _rounded(value: str) -> str:
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value
