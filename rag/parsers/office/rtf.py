"""Rich Text Format."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from rag.parsers import media
from rag.parsers.cleaning import table_blocks
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.protocol import Source

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_UNSEEN = {
    "colortbl",
    "info",
    "pict",
    "fldinst",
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
_SEEN_DESPITE_STAR = {"shpinst", "ud", *_ASIDES}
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
        return ParsedDocument(media.RTF, pages=[ParsedPage(None, _Reader().read(source.path.read_bytes()))])


class _Flow:
    """The body, or a note beside it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.rows: list[list[str]] = []
        self.cells: list[str] = []
        self.text: list[str] = []

    def take_text(self) -> str:
        text, self.text = "".join(self.text), []
        return text

    def end_paragraph(self, level: int = 0) -> None:
        if self.rows or self.cells:
            self.blocks += table_blocks([*self.rows, self.cells])
            self.rows, self.cells = [], []
        self.blocks.append(Block("heading" if level else "paragraph", self.take_text(), level))


@dataclass
class _Group:
    flow: _Flow
    skipped: bool = False
    hidden: bool = False
    defines: str = ""  # "fonttbl" or "stylesheet"
    font: int = -1
    style: int = 0
    level: int = 0
    in_table: bool = False
    fallback_length: int = 1


class _Reader:
    def __init__(self) -> None:
        self.flows = [_Flow()]
        self.groups = [_Group(self.flows[0])]
        self.encoding, self.undecoded, self.to_skip = "cp1252", bytearray(), 0
        self.font_encodings: dict[int, str] = {}
        self.style_levels: dict[int, int] = {}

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
            self.to_skip, name = 0, (word or symbol or b"").decode("latin-1")
            if brace == b"{":
                self.groups.append(replace(self.groups[-1]))
            elif brace and len(self.groups) > 1:
                self.groups.pop()
            elif name == "bin":
                at += max(int(number or 0), 0)
            elif name in _UNSEEN or (starred and name not in _SEEN_DESPITE_STAR):
                self.groups[-1].skipped = True
            elif not self.groups[-1].skipped:
                self._obey(name, int(number or 1))
            starred = name == "*"
        self._decode()
        for flow in self.flows:
            flow.end_paragraph()
        return self.flows[0].blocks + list(dict.fromkeys(block for flow in self.flows[1:] for block in flow.blocks))

    def _decode(self) -> None:
        if self.undecoded:
            self._write(self.undecoded.decode(self.font_encodings.get(self.groups[-1].font, self.encoding), "replace"))
            self.undecoded.clear()

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.defines == "stylesheet" and (heading := re.match(r"\s*heading (\d)", text, re.I)):
            self.style_levels[group.style] = int(heading[1])
        elif not (group.skipped or group.hidden or group.defines):
            group.flow.text.append(text)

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
            case "fonttbl" | "stylesheet":
                group.defines = name
            case "f":
                group.font = number
            case "fcharset" if number in _CHARACTER_SETS:
                self.font_encodings[group.font] = _CHARACTER_SETS[number]
            case "s":
                group.style, group.level = number, self.style_levels.get(number, 0)
            case "outlinelevel":
                group.level = number + 1 if 0 <= number < 9 else 0
            case "v" | "deleted":
                group.hidden = bool(number)
            case "plain":
                group.hidden = False
            case "pard":
                group.level, group.in_table = 0, False
            case "intbl" | "trowd":
                group.in_table = True
            case "par" | "sect" | "page" | "\n" | "\r" if not group.defines:
                self._write(" ") if group.in_table else flow.end_paragraph(group.level)
            case "cell":
                flow.cells.append(flow.take_text())
            case "row":
                flow.rows.append(flow.cells)
                flow.cells, group.in_table = [], False
            case _ if name in _ASIDES:
                group.flow = _Flow()
                self.flows.append(group.flow)
            case _ if name in _SIGNS:
                self._write(_SIGNS[name])
