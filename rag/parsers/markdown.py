"""Markdown, with tables and front matter."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rag.parsers import media
from rag.parsers.cleaning import clean_text, space_between, table_blocks
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.encoding import decode
from rag.parsers.protocol import Source

# The rule for link references would swallow footnotes, and the brackets of "[1]".
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("reference")
_FRONT_MATTER = re.compile(r"---\n([\w-]+:.*?)\n(?:---|\.\.\.)(?:\n|$)", re.S)
_REFERENCE_LINK = re.compile(r"\[([^\[\]]*[^\W\d][^\[\]]*)\]\[[^\[\]]*\]")
# Only real tags with well-formed attributes are markup: "a<b and c>d" and "List<String>" are text.
_TAG = re.compile(
    r"<!--.*-->|</?(a|abbr|b|big|br|center|cite|code|del|details|div|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|"
    r"picture|pre|s|script|section|small|span|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|tt|u|ul|"
    r"blockquote|figure|dl)(\s+(open|[\w:-]+\s*=\s*(\"[^\"]*\"|'[^']*'|[^\s\"'>]+)))*\s*/?>",
    re.I | re.S,
)


class MarkdownParser:
    formats = (media.MARKDOWN,)

    def parse(self, source: Source) -> ParsedDocument:
        text = clean_text(decode(source.path.read_bytes()))
        title, blocks = "", []
        if front := _FRONT_MATTER.match(text):
            text = text[front.end() :]
            if named := re.search(r"^title:(.*)$", front[1], re.M):
                title = named[1].strip(" \"'")
            blocks.append(Block("paragraph", front[1]))
        blocks += _blocks(_MARKDOWN.parse(text))
        return ParsedDocument(media.MARKDOWN, title, [ParsedPage(None, blocks)])


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    rows: list[list[str]] = []
    marker = ""
    for index, token in enumerate(tokens):
        if token.type == "list_item_open":
            marker = f"{token.info}{token.markup} " if token.info else "• "
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from table_blocks(rows)
            rows = []
        elif token.type in ("fence", "code_block"):
            yield Block("code", token.content)
        elif token.type == "html_block":
            yield from _html_block(token.content)
        elif token.type == "inline":
            text, opening = _plain(token.children or []), tokens[index - 1]
            if rows:
                rows[-1].append(text)
            elif opening.type == "heading_open":
                yield Block("heading", text, int(opening.tag[1]))
            elif text:
                yield Block("paragraph", marker + text)
            marker = ""


def _html_block(markup: str) -> list[Block]:
    if not _TAG.match(markup.lstrip()):
        return [Block("paragraph", markup)]
    from rag.parsers.html import fragment_blocks

    return fragment_blocks(markup)


def _plain(tokens: list[Token]) -> str:
    parts: list[str] = []
    literal: list[bool] = []
    for index, token in enumerate(tokens):
        before = parts[-1][-1:] if parts else ""
        after = tokens[index + 1].content[:1] if index + 1 < len(tokens) else ""
        if token.type == "text":
            part = _REFERENCE_LINK.sub(_link_text, token.content) if "][" in token.content else token.content
        elif token.type == "softbreak":
            part = space_between(before, after)
        elif token.type == "hardbreak":
            part = "\n"
        elif token.type == "image":
            part = _plain(token.children or [])
        elif token.type == "html_inline" and _TAG.fullmatch(token.content):
            part = "\n" if re.match(r"<(br|li|p|div)\b", token.content, re.I) else ""
        elif token.type in ("em_open", "strong_open"):
            # The stars of 2*3*4 are not emphasis, whatever CommonMark says.
            literal.append(before.isascii() and before.isalnum() and (token.type == "em_open" or before.isdigit()))
            part = token.markup if literal[-1] else ""
        elif token.type in ("em_close", "strong_close"):
            part = token.markup if literal.pop() else ""
        else:
            part = token.content
        if part:
            parts.append(part)
    return "".join(parts)


def _link_text(match: re.Match[str]) -> str:
    is_index = match.string[: match.start()][-1:].isalnum()  # as in grid[i][j]
    return match[0] if is_index or " " not in match[1] else match[1]
