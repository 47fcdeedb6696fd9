"""Rich Text Format."""

import codecs
import re
from bisect import bisect_right
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rag.parsers import media
from rag.parsers.appearance import Appearance, box
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.grid import Row, merged, table_blocks
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_UNSEEN = {
    "colortbl",
    "info",
    "pict",
    "objdata",
    "nonesttables",
    "shprslt",
    "sp",
    "xe",
    "tc",
    "pntxta",
    "pntxtb",
}
_ASIDES = {"footnote", "annotation", "shptxt", *(side + page for side in ("header", "footer") for page in ("", *"lrf"))}
_SEEN_DESPITE_STAR = {"shpinst", "ud", "fldinst", "formfield", "ffl", *_ASIDES}
_UNREADABLE = {
    "pict": Omission.PICTURE,
    "shppict": Omission.PICTURE,
    "objdata": Omission.OBJECT,
    "moMath": Omission.EQUATION,
}
_HEIGHTS = {"super": 1, "sub": -1, "nosupersub": 0}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) +\\f "([^"]*)"')
_CHECKBOX, _LIST, _DEFAULT_RESULT = 1, 2, 25  # as a form's field numbers them
_SIGNS = {
    **{"line": "\n", "tab": " ", "emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " "},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": " ", "zwnj": "\u200c"},
    **{"~": " ", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_CHARACTER_SETS = {
    **{77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"},
    **{163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"},
}


class RtfParser:
    formats = (media.RTF,)

    def parse(self, source: Source) -> ParsedDocument:
        reader = _Reader()
        blocks = reader.read(source.path.read_bytes())
        return ParsedDocument(media.RTF, pages=[ParsedPage(None, blocks, warning_of(reader.omitted))])


@dataclass
class _CellShape:
    right: int = 0  # its edge, which tells how many columns it covers
    merge: str = ""  # the control word that begins or continues a merge


@dataclass
class _Field:
    """A form's field, whose state is not in the text."""

    settings: dict[str, int] = field(default_factory=dict)
    entries: list[str] = field(default_factory=list)

    def answer(self) -> str:
        result = self.settings.get("ffres", _DEFAULT_RESULT)
        if result == _DEFAULT_RESULT:
            result = self.settings.get("ffdefres", 0)
        if self.settings.get("fftype") == _CHECKBOX:
            return box(result == 1)
        return f" {''.join(self.entries[result : result + 1])} " if self.settings.get("fftype") == _LIST else ""


def _grid(rows: list[tuple[list[str], list[_CellShape]]]) -> list[Row]:
    """Each cell's text in every column that it covers."""
    widest = max((shapes for _, shapes in rows), key=len)
    edges = [shape.right for shape in widest]
    grid: list[Row] = [[]]
    for texts, shapes in rows:
        row: Row = []
        is_aligned = len(shapes) == len(texts) and {shape.right for shape in shapes} <= set(edges)
        plain_shapes = [_CellShape()] * len(texts)
        for text, shape in zip(texts, [*shapes, *plain_shapes], strict=False):
            columns = max(bisect_right(edges, shape.right) - len(row), 1) if is_aligned else 1
            if shape.merge == "clvmrg" and len(row) < len(grid[-1]):
                text = grid[-1][len(row)]
            elif shape.merge == "clmrg" and row:
                text = row[-1]
            elif shape.merge or columns > 1:
                text = merged(text)
            row += [text] * columns
        grid.append(row)
    return grid[1:]


class _Flow:
    """The body, or a note beside it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.rows: list[tuple[list[str], list[_CellShape]]] = []
        self.shapes = [_CellShape()]  # of the row's cells, and of the one that is being defined
        self.cells: list[str] = []
        self.text: list[str] = []

    def take_text(self) -> str:
        text, self.text = "".join(self.text), []
        return text

    def end_paragraph(self, level: int = 0) -> None:
        if self.rows or self.cells:
            self.blocks += table_blocks(_grid([*self.rows, (self.cells, [])]))
            self.rows, self.cells = [], []
        self.blocks.append(Block("heading" if level else "paragraph", self.take_text(), level))


@dataclass
class _Group:
    flow: _Flow
    skipped: bool = False
    appearance: Appearance = field(default_factory=Appearance)
    strikes: frozenset[str] = frozenset()  # the control words that strike its text out
    defines: str = ""  # "fonttbl", "stylesheet", "fldinst" or "ffl"
    form_field: _Field | None = None
    font: int = -1
    style: int = 0
    level: int = 0
    in_table: bool = False
    fallback_length: int = 1


class _Reader:
    def __init__(self) -> None:
        self.flows = [_Flow()]
        self.groups = [_Group(self.flows[0])]
        self.encoding = "cp1252"
        self.undecoded = bytearray()
        self.to_skip = 0
        self.font_encodings: dict[int, str] = {}
        self.default_font = -1
        self.font_names: dict[int, str] = {}
        self.style_levels: dict[int, int] = {}
        self.omitted: set[Omission] = set()

    def read(self, data: bytes) -> list[Block]:
        at, starred = data.index(b"{"), False
        while token := _TOKEN.search(data, at):
            at = token.end()
            word, number, escaped, symbol, brace, plain = token.groups()
            if escaped or plain:
                content = plain or bytes([int(escaped, 16)])
                self.undecoded += content[self.to_skip :]
                self.to_skip = max(self.to_skip - len(content), 0)
                continue
            if symbol in (b"\\", b"{", b"}"):  # may be the second byte of a Japanese character
                self.undecoded += symbol
                continue
            self._decode()
            self.to_skip = 0
            name = (word or symbol or b"").decode("latin-1")
            if brace == b"{":
                self.groups.append(replace(self.groups[-1]))
            elif brace and len(self.groups) > 1:
                self._close_group()
            elif name == "bin":
                at += max(int(number or 0), 0)
            elif name in _UNSEEN or (starred and name not in _SEEN_DESPITE_STAR):
                self._skip_group(name)
            elif not self.groups[-1].skipped:
                self._obey(name, int(number or 1))
            starred = name == "*"
        self._decode()
        for flow in self.flows:
            flow.end_paragraph()
        return self.flows[0].blocks + list(dict.fromkeys(block for flow in self.flows[1:] for block in flow.blocks))

    def _close_group(self) -> None:
        closed, group = self.groups.pop(), self.groups[-1]
        if closed.form_field and not group.form_field:
            group.flow.text.append(self._as_seen(closed.form_field.answer(), font=""))

    def _skip_group(self, name: str) -> None:
        group = self.groups[-1]
        if name in _UNREADABLE and not group.skipped and group.flow is self.flows[0]:
            self.omitted.add(_UNREADABLE[name])
        group.skipped = True

    def _decode(self) -> None:
        if self.undecoded:
            self._write(self.undecoded.decode(self.font_encodings.get(self.groups[-1].font, self.encoding), "replace"))
            self.undecoded.clear()

    def _as_seen(self, text: str, font: str) -> str:
        group = self.groups[-1]
        return replace(group.appearance, struck=bool(group.strikes), font=font).read(text, self.omitted)

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.skipped:
            return
        if not group.defines:
            group.flow.text.append(self._as_seen(text, self.font_names.get(group.font, "")))
        elif group.defines == "stylesheet" and (heading := re.match(r"\s*heading (\d)", text, re.I)):
            self.style_levels[group.style] = int(heading[1])
        elif group.defines == "fonttbl":
            self.font_names.setdefault(group.font, text.strip(" ;"))
        elif group.defines == "ffl" and group.form_field:
            group.form_field.entries.append(text)
        elif group.defines == "fldinst" and (symbol := _SYMBOL_FIELD.match(text)):
            group.flow.text.append(self._as_seen(chr(int(symbol[1])), symbol[2]))

    def _obey(self, name: str, number: int) -> None:
        group, flow = self.groups[-1], self.groups[-1].flow
        match name:
            case "u":
                self._write(chr(number % 65536))
                self.to_skip = group.fallback_length
            case "uc":
                group.fallback_length = max(number, 0)
            case "ansicpg":
                with suppress(LookupError):
                    self.encoding = codecs.lookup(f"cp{number}").name
            case "mac":
                self.encoding = "mac_roman"
            case "fonttbl" | "stylesheet" | "fldinst" | "ffl":
                group.defines = name
            case "f":
                group.font = number
            case "fcharset" if number in _CHARACTER_SETS:
                self.font_encodings[group.font] = _CHARACTER_SETS[number]
            case "s":
                group.style = number
                group.level = self.style_levels.get(number, 0)
            case "outlinelevel":
                group.level = number + 1 if 0 <= number < 9 else 0
            case "v":
                group.appearance = replace(group.appearance, hidden=bool(number))
            case "strike" | "striked" | "deleted":
                group.strikes = group.strikes | {name} if number else group.strikes - {name}
            case "super" | "sub" | "nosupersub":
                group.appearance = replace(group.appearance, height=_HEIGHTS[name] if number else 0)
            case "plain":
                group.appearance = Appearance()
                group.strikes = frozenset()
                group.font = self.default_font
            case "deff":
                group.font = self.default_font = number
            case "formfield":
                group.form_field = _Field()
            case "fftype" | "ffres" | "ffdefres" if group.form_field:
                group.form_field.settings[name] = number
            case "pard":
                group.level, group.in_table = 0, False
            case "intbl":
                group.in_table = True
            case "trowd":
                group.in_table, flow.shapes = True, [_CellShape()]
            case "clvmgf" | "clvmrg" | "clmgf" | "clmrg":
                flow.shapes[-1].merge = name
            case "cellx":
                flow.shapes[-1].right = number
                flow.shapes.append(_CellShape())
            case "par" | "sect" | "page" | "\n" | "\r" if not group.defines:
                self._write(" ") if group.in_table else flow.end_paragraph(group.level)
            case "cell":
                flow.cells.append(flow.take_text())
            case "row":
                flow.rows.append((flow.cells, flow.shapes[:-1]))
                flow.cells, group.in_table = [], False
            case _ if name in _ASIDES:
                group.flow = _Flow()
                self.flows.append(group.flow)
            case _ if name in _SIGNS:
                self._write(_SIGNS[name])
