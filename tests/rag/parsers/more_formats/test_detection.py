"""A file's type is told by its content, and a file that is cut short is refused."""

import pytest

from rag.parsers import UnreadableFile, media
from tests.rag.parsers.more_formats.cases import sample


@pytest.mark.parametrize(
    ("name", "content", "media_type"),
    [
        ("memo.txt", "From: the pilot\nTo: all\nSubject: fog\n\nNo sailing.", media.TEXT),
        ("guide.md", "Start with:\n\n```\n\\documentclass{article}\n```", media.MARKDOWN),
        ("data.json", '{"cells": [1, 2]}', media.TEXT),
        ("export.xls", "<html><body><p>Fares</p></body></html>", media.HTML),
        ("talk.txt", "1\r\n00:00:01,000 --> 00:00:02,000\r\nHello\r\n", media.SRT),
        ("paper.txt", "% draft\n\\documentclass{article}\\begin{document}Hello\\end{document}", media.LATEX),
    ],
)
def test_text_is_told_by_how_it_begins(read, name, content, media_type):
    assert read(name, content).media_type == media_type


@pytest.mark.parametrize("name", ["ferry.doc", "ferry.xls", "ferry.ppt", "sailings.msg", "sideways.heic"])
def test_a_file_that_is_cut_short_is_refused_as_damaged(read, name):
    content = sample(name)
    with pytest.raises(UnreadableFile, match="damaged"):
        read(name, content[: len(content) // 2])
