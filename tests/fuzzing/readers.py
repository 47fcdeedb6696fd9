"""The functions that read whole messages, replies and files, and pieces of text that might slow them."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import NamedTemporaryFile

from common.errors import Refused
from companion.chat.marks import marked_html
from companion.tutor.cards.delimited import read_table
from memory.learning.quotes import is_held_by, quote_for
from memory.recall.periods import period_in
from rag.answering.markup import MarkerFilter
from rag.checking.segments import segments
from rag.chunking import CHUNKERS
from rag.parsers import UnreadableFile, media, registry
from rag.parsers.protocol import Source

PIECES = [
    *"_ * *a [ ]( $ $a 1 1, 1. . ! ` `a ``` \\( \\[ \\ < <a <!-- ( { } | |a - -a a a. A. sk- eyJ- ~~ & \" ' = # 中 。 é ́".split(),
    *[" ", "\t", "\n", "\r", "\n>", "> ", "a ", ". ", "a, ", "Ab. ", "- ", "a\n", "a\n\n", "|a|\n", "# a\n", "a,b\n"],
    *[
        "`a` ",
        "`a`\n",
        "$a$ ",
        "$$a$$ ",
        "**Ab. ",
        "[1] ",
        "[…]",
        "123-45-6789, ",
        "1 + ",
        "<b>",
        "<li>",
        "<table><td>",
    ],
]
ONE_ARGUMENT = """
    common.text.as_markdown companion.care.concern.judge_by_spelling companion.care.honesty.correction
    companion.chat.titles.title_for companion.chat.markdown.to_html
    memory.privacy.secrets.without_secrets memory.recall.history.excerpt_of
    rag.answering.listing.escaped rag.answering.naming.pages_named rag.answering.words.meaningful_terms
    rag.answering.words.numbers rag.checking.sums.has_wrong_equation rag.checking.wording.plain
    rag.ingestion.embedding.without_formulas rag.marking.parts_of rag.tables.finding.cells_of
    search.keywords.pack_keywords search.keywords.query_terms text.sentences.sentences
    text.classifier.ngrams.buckets_of text.clauses.clauses text.numbers.find_numbers
""".split()
ONCE_SLOW = [
    *(("memory.privacy.secrets.without_secrets", piece) for piece in ("_", "sk-", "eyJ-", "123-45-6789, ")),
    *(("text.clauses.clauses", piece) for piece in "! "),
    *(("segments", piece) for piece in ("`", "\\(", "`a`\n")),
    *(("MarkerFilter", piece) for piece in (" ", "[1] ")),
    ("marked_html", "# a\n"),
    ("quote_for", "a,b\n"),
]
# How a file of each type begins and ends.
FILES = {
    media.TEXT: ("", ""),
    media.MARKDOWN: ("", ""),
    media.CSV: ("a,b\n", ""),
    media.HTML: ("<html><body><p>", ""),
    media.LATEX: ("\\documentclass{article}\\begin{document}", "\\end{document}"),
    media.RTF: ("{\\rtf1 ", "}"),
    media.SRT: ("1\n00:00:01,000 --> 00:00:02,000\n", ""),
    media.EML: ("Subject: a\nContent-Type: text/plain; format=flowed\n\n", ""),
}


def readers() -> Iterator[tuple[str, Callable[[str], object]]]:
    yield from ((name, resolve_name(name)) for name in ONE_ARGUMENT)
    yield from ((f"a file of {media_type}", partial(_parse_and_cut, media_type)) for media_type in FILES)
    yield "segments", segments
    yield "marked_html", _mark_every_segment
    yield "MarkerFilter", lambda text: MarkerFilter().feed(text)
    yield "quote_for", lambda text: quote_for("Has a red kite", f"I have a kite. {text} It is red.")
    yield "is_held_by", partial(is_held_by, "Has a red kite")
    yield "period_in", lambda text: period_in(text, date(2026, 1, 1))
    yield "a table of cards", _read_cards


def recipes(chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """Each piece alone, and then two at a time, after a third."""
    yield from (("Fill in: ", piece, "x") for piece in chance.sample(PIECES, len(PIECES)))
    while True:
        start, *pieces, end = chance.choices(PIECES, k=4)
        yield start, "".join(pieces), end


def _parse_and_cut(media_type, text):
    with NamedTemporaryFile() as file, suppress(UnreadableFile, RecursionError):  # both refuse the file
        start, end = FILES[media_type]
        (path := Path(file.name)).write_text(start + text + end)
        media.detect(path, "file")
        parsed = registry.parse(Source(path, "file", media_type))
        for cut in CHUNKERS.values():
            list(cut(parsed))


def _mark_every_segment(text):
    spans = [(segment.start, segment.end) for segment in segments(text)]
    marked_html(text, [(end, "") for _, end in spans], spans, spans)


def _read_cards(text):
    with suppress(Refused):
        read_table(text, "Deck")
