"""Text is decoded rightly, and read without a terminal's colour codes."""

import pytest

from rag.parsers.encoding import decode
from rag.parsers.media import is_binary


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Fare,Price\nBus,£2\nTram,£3.10\n", "cp1252"),
        ("Die Prüfung beginnt um zwölf Uhr.", "cp1252"),
        ("Экзамен начнётся в полдень.", "cp1251"),
        ("Egzamin zaczął się w południe, a skończył późno.", "cp1250"),
        ("試験は正午に始まります。", "cp932"),
        ("The exam begins at noon.", "utf-16-le"),
        ("Übung für März.txt", "cp850"),
        ("Отчёт за май.txt", "cp866"),
        ("plain line\n" * 30_000 + "Zoë", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_text_is_decoded_without_being_told_how(text, encoding):
    assert decode(text.encode(encoding)) == text
    assert not is_binary(text.encode(encoding))


def test_a_web_page_may_declare_its_encoding():
    assert decode('<meta charset="iso-8859-15">5 €'.encode("iso8859-15")).endswith("5 €")


def test_a_log_is_read_without_its_colours(read):
    assert read("log", "\x1b[32mpassed\x1b[0m").text == "passed"
