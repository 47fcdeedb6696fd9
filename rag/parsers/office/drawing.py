"""What Word, PowerPoint and Excel share: text in shapes, tables, charts and diagrams."""

from collections.abc import Iterator

from rag.parsers.appearance import BOXES, Appearance, in_font
from rag.parsers.document import Block
from rag.parsers.elements import Element, attribute, child, count_of, every, is_true, name_of
from rag.parsers.equations import omml
from rag.parsers.grid import Cell, lay_out, table_blocks
from rag.parsers.office.package import Package
from rag.parsers.omissions import Omission

_ICON_SIZE = 720_000  # 2 cm, in Office's unit


class Drawing:
    """One part of a package, such as a slide."""

    def __init__(self, package: Package, part: str, omitted: set[Omission]) -> None:
        self.package, self.part, self.omitted = package, part, omitted
        self.links = package.links(part)

    def blocks(self) -> list[Block]:
        return list(self._walk(self.package.xml(self.part)))

    def _walk(self, parent: Element) -> Iterator[Block]:
        for element in parent[:1] if name_of(parent) == "AlternateContent" else parent:
            name = name_of(element)
            if name in ("sp", "grpSp", "pic", "graphicFrame") and _is_hidden(element):
                continue
            if name == "sp":
                yield from self._text_shape(element)
            elif name == "tbl":
                yield from self._table(element)
            elif name in ("chart", "relIds"):
                yield from self.embedded(element)
            elif name == "pic":
                self.note_picture(element)
            elif name in ("oleObj", "control", "contentPart"):
                self.omitted.add(Omission.OBJECT)
            else:
                yield from self._walk(element)

    def _text_shape(self, shape: Element) -> list[Block]:
        role = attribute(child(shape, "nvSpPr", "nvPr", "ph"), "type")
        texts = self.paragraphs(shape)
        if role in ("title", "ctrTitle") and texts:
            return [Block("heading", " ".join(texts), 1 if role == "ctrTitle" else 2)]
        return [] if role in ("sldNum", "dt") else [Block("paragraph", text) for text in texts]

    def paragraphs(self, element: Element) -> list[str]:
        return [_box_before(p) + text for p in every(element, "p") if (text := self._inline(p)).strip()]

    def _inline(self, element: Element) -> str:
        name = name_of(element)
        if name in ("r", "fld"):
            return self._run(element)
        if name == "oMath":
            return omml(element, self._run)
        parts = element[:1] if name == "AlternateContent" else element
        return "\n" if name == "br" else "".join(map(self._inline, parts))

    def _run(self, run: Element) -> str:
        text = run.findtext("{*}t", "")
        settings = next(reversed(run.findall("{*}rPr")), None)
        baseline = attribute(settings, "baseline").strip("0%")
        # The font for symbols applies only to characters of the private area.
        font = child(settings, "sym" if "\uf000" <= text.strip()[:1] <= "\uf0ff" else "latin")
        appearance = Appearance(
            struck=attribute(settings, "strike") in ("sngStrike", "dblStrike"),
            height=-1 if baseline.startswith("-") else len(baseline),
            font=attribute(font, "typeface"),
        )
        return appearance.read(text, self.omitted)

    def _table(self, table: Element) -> list[Block]:
        rows = ([self._cell(cell) for cell in every(row, "tc") if not _is_covered(cell)] for row in every(table, "tr"))
        return table_blocks(lay_out(rows))

    def _cell(self, cell: Element) -> Cell:
        blocks = [Block("paragraph", text) for text in self.paragraphs(cell)]
        return Cell(blocks, count_of(cell.get("gridSpan", ""), 100), count_of(cell.get("rowSpan", ""), 1000))

    def embedded(self, reference: Element) -> list[Block]:
        """A chart or SmartArt."""
        link = self.links.get(attribute(reference, "id") or attribute(reference, "dm"))
        part = self.package.optional_xml(link[1] if link else "")
        texts = [Block("paragraph", text) for text in self.paragraphs(part)]
        data = _chart_data(part)
        if not (data if name_of(reference) == "chart" else texts):
            self.omitted.add(Omission.CHART)
        return texts + data

    def note_picture(self, picture: Element) -> None:
        size = child(picture, "spPr", "xfrm", "ext")
        if max(count_of(attribute(size, side), _ICON_SIZE, _ICON_SIZE) for side in ("cx", "cy")) >= _ICON_SIZE:
            self.omitted.add(Omission.PICTURE)


def _is_hidden(shape: Element) -> bool:
    return is_true(attribute(shape.find("*/{*}cNvPr"), "hidden"))


def _is_covered(cell: Element) -> bool:
    return is_true(cell.get("hMerge", "")) or is_true(cell.get("vMerge", ""))


def _box_before(paragraph: Element) -> str:
    """The bullet, if it is a box to tick."""
    font = attribute(child(paragraph, "pPr", "buFont"), "typeface")
    bullet = in_font(attribute(child(paragraph, "pPr", "buChar"), "char"), font)
    return f"{bullet} " if bullet in BOXES else ""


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
            row += [""] * (len(header) - len(row))
            row.append(_rounded(value))
        header.append(" ".join(points.get("tx", {}).values()) or f"Series{len(header)}")  # as Office names it
    return table_blocks([header, *rows.values()], starts_with_header=True) if rows else []


def _rounded(value: str) -> str:
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value
