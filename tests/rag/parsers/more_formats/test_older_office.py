"""DOC, XLS and PPT files."""

import io

import olefile
import pytest

from rag.parsers import Block, UnreadableFile, media
from tests.rag.parsers.more_formats.cases import sample, texts


def patched(name, stream, at, replacement):
    buffer = io.BytesIO(sample(name))
    file = olefile.OleFileIO(buffer, write_mode=True)
    content = file.openstream(stream).read()
    file.write_stream(stream, content[:at] + replacement + content[at + len(replacement) :])
    return buffer.getvalue()


def test_a_doc_is_read_as_it_is_shown_whatever_its_name(read):
    document = read("renamed.xls", sample("ferry.doc"))
    assert (document.media_type, document.title) == (media.DOC, "Ferry timetable")
    assert texts(document)[2:5] == [
        "A ticket costs €14 for Zoë.",
        "The ferry leaves at nine.",
        "The deck has 10³ rivets. Паром 渡轮",
    ]
    assert "Island | Day | Fare\nSkerry | Monday | 4\nSkerry | Friday | 5\nHolm |  | 6" in texts(document)
    assert "struck out" in document.pages[0].warning


def test_a_doc_keeps_its_notes_and_text_boxes_and_warns_of_its_tick_boxes(read):
    document = read("form.doc", sample("form.doc"))
    assert {"[1] A footnote", "Boxed words"} <= set(texts(document))
    assert "tick boxes" in document.pages[0].warning


def test_an_xls_keeps_its_formats_merged_cells_and_comments(read):
    text = read("ferry.xls", sample("ferry.xls")).pages[0].text
    assert "Skerry | 2024-03-06 | 1234.50 € | 50% | 7 kg | FALSE | #DIV/0!" in text
    assert "A4: Ask the pilot" in text
    assert "Leaves at 9" in text  # a 7 before it is struck out
    assert "6.00" not in text  # and so is this whole cell


def test_an_xls_warns_of_a_chart_and_of_hidden_rows(read):
    [page] = read("chart.xls", sample("chart.xls")).pages
    assert page.blocks[1:] == [Block("table", "a | b\n=x | 2")]
    assert "charts" in page.warning and "Hidden" in page.warning


def test_a_ppt_has_a_page_for_each_slide_with_titles_tables_and_notes(read):
    first, empty, table, last = read("ferry.ppt", sample("ferry.ppt")).pages
    assert first.blocks[0] == Block("heading", "Ferry routes", 2)
    assert first.text.endswith("Mention the tides.")
    assert (empty.number, empty.blocks) == (2, [])
    assert table.blocks[1:] == [Block("table", "Island | Day | Fare\nSkerry | Monday | 4\nHolm |  | 6")]
    assert "10³" in last.text and "Grouped box" in last.text


def test_a_ppt_repeats_a_tall_cell_and_reads_a_slide_that_is_a_picture(read):
    table, picture = read("merged.ppt", sample("merged.ppt")).pages
    assert "Skerry | Monday | 4\nSkerry | Friday | 5" in table.text
    assert picture.text == "The ferry leaves at nine"


@pytest.mark.parametrize(
    ("name", "stream", "at", "replacement", "cause"),
    [
        ("ferry.doc", "WordDocument", 11, b"\x13", "password"),  # the flag for encryption
        ("ferry.xls", "Workbook", 20, b"\x2f\x00", "password"),  # the record that holds the key
        ("ferry.ppt", "Current User", 12, b"\xdf\xc4\xd1\xf3", "password"),  # the token of an encrypted file
        ("ferry.doc", "WordDocument", 0, b"\xdc\xa5", "Word 95"),
    ],
)
def test_a_locked_or_too_old_file_is_refused_with_the_cause(read, name, stream, at, replacement, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(name, patched(name, stream, at, replacement))
