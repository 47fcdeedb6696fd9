"""A table keeps its header, its merged cells and its empty ones."""

import pytest

from tests.rag.parsers.as_seen.cases import each, tables, workbook
from tests.rag.parsers.office_files import docx, open_document, paragraph, pptx, saved, slide_run


def word_table(*rows):
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    lines = ("".join(cell(*one) if isinstance(one, tuple) else cell(one) for one in row) for row in rows)
    return docx(f"<w:tbl>{''.join(f'<w:tr>{line}</w:tr>' for line in lines)}</w:tbl>")


def marked_up(row, cell, covered):
    """One table in a format that gives each cell its spans, and may list the places that they cover."""
    rows = [
        [cell("Timetable", 3, 1), covered, covered],
        [cell("Room", 1, 2), cell("Monday", 2, 1), covered],
        [covered, cell("early", 1, 1), cell("late", 1, 1)],
        [cell("Lab", 1, 2), cell("Optics", 1, 1), cell("Waves", 1, 1)],
        [covered, cell("Closed", 2, 1), covered],
    ]
    return "".join(f"<{row}>{''.join(cells)}</{row}>" for cells in rows)


def slide_cell(text, columns, rows):
    return f'<a:tc gridSpan="{columns}" rowSpan="{rows}"><a:p>{slide_run(text)}</a:p></a:tc>'


def open_cell(text, columns, rows):
    spans = f'table:number-columns-spanned="{columns}" table:number-rows-spanned="{rows}"'
    return f"<table:table-cell {spans}><text:p>{text}</text:p></table:table-cell>"


def web_cell(text, columns, rows):
    return f"<td colspan={columns} rowspan={rows}>{text}</td>"


OPEN_TABLE = f"<table:table>{marked_up('table:table-row', open_cell, '<table:covered-table-cell/>')}</table:table>"
WIDE, TALL, BELOW = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', ("", "<w:vMerge/>")


@each(
    xlsx=saved(
        workbook(
            ["Timetable"],
            ["Room", "Monday"],
            [None, "early", "late"],
            ["Lab", "Optics", "Waves"],
            [None, "Closed"],
            merges=["A1:C1", "A2:A3", "B2:C2", "A4:A5", "B5:C5"],
        )
    ),
    docx=word_table(
        [("Timetable", '<w:gridSpan w:val="3"/>')],
        [("Room", TALL), ("Monday", WIDE)],
        [BELOW, "early", "late"],
        [("Lab", TALL), "Optics", "Waves"],
        [BELOW, ("Closed", WIDE)],
    ),
    pptx=pptx("<a:tbl>" + marked_up("a:tr", slide_cell, '<a:tc vMerge="1"/>') + "</a:tbl>"),
    odt=open_document("text", OPEN_TABLE),
    ods=open_document("spreadsheet", OPEN_TABLE),
    html=f"<table>{marked_up('tr', web_cell, '')}</table>",
    rtf=r"{\rtf1 \trowd\cellx30 Timetable\cell\row"
    r"\trowd\clvmgf\cellx10\cellx30 Room\cell Monday\cell\row"
    r"\trowd\clvmrg\cellx10\cellx20\cellx30 \cell early\cell late\cell\row"
    r"\trowd\clvmgf\cellx10\cellx20\cellx30 Lab\cell Optics\cell Waves\cell\row"
    r"\trowd\clvmrg\cellx10\clmgf\cellx20\clmrg\cellx30 \cell Closed\cell\cell\row}",
)
def test_a_merged_cell_applies_to_all_that_it_covers(read, ending, content):
    page = read(ending, content)
    header = ["Room", "Monday early", "Monday late"]
    assert tables(page) == [[header, ["Lab", "Optics", "Waves"], ["Lab", "Closed", "Closed"]]]
    assert page.blocks[-2].text == "Timetable"


def test_a_wide_header_does_not_swallow_the_first_row(read):
    page = read("html", "<table><tr><th colspan=2>Name<th>Form<tr><td>Ida<td>Roe<td>Upper<tr><td>Al<td>Poe<td>Lower")
    assert tables(page)[0][:2] == [["Name", "Name", "Form"], ["Ida", "Roe", "Upper"]]


@each(
    csv=",,Mass\nIron,a | b,7\n,,8\nTin,,\n",
    csv_titled="Metals;;\n\n;;Mass\nIron;a | b;7\n\n;;8\nTin\n",
    md="| | | Mass |\n|-|-|-|\n| Iron | a \\| b | 7 |\n| | | 8 |\n| Tin |",
    txt="\t\tMass\nIron\ta | b\t7\n\t\t8\nTin\t\t\n",
    html="<table><tr><th><th><th>Mass<tr><td>Iron<td>a | b<td>7<tr><td><s>Zinc</s><td><td>8<tr><td>Tin</table>",
)
def test_every_row_has_all_its_cells(read, ending, content):
    assert tables(read(ending, content)) == [[["", "", "Mass"], ["Iron", "a ¦ b", "7"], ["", "", "8"], ["Tin", "", ""]]]


def test_what_stands_around_tables_is_no_part_of_them(read):
    lines = ["Marks", "Class:,4B", "", "Name,Test,Oral", "Ida,7,8", "", "Al,n/a,n/a", "Bo,5,6", ""]
    page = read("csv", "\n".join([*lines, "Fees", "Trip,Cost", "Zoo,CHF 9", "", "Paid in May"]))
    assert [(table[0], len(table)) for table in tables(page)] == [(["Name", "Test", "Oral"], 4), (["Trip", "Cost"], 2)]
    around = [block.text for block in page.blocks if block.kind == "paragraph"]
    assert around == ["Marks", "Class: 4B", "Fees", "Paid in May"]


@pytest.mark.parametrize(
    "text", ["1.\tMix\n2.\tBake\n3.\tEat", "a = 1;\nb = 2;\nc = 3;", "One, two\nRed, blue\nUp, down"]
)
def test_lists_code_and_verse_are_not_tables(read, text):
    assert not tables(read("txt", text))


def test_a_first_row_without_figures_is_not_taken_for_the_header(read):
    assert tables(read("csv", "Name,Test,Oral\nAl,away,away\nBo,5,6"))[0][0] == ["Name", "Test", "Oral"]


def test_a_row_of_units_is_part_of_the_header(read):
    assert tables(read("csv", "Part,Mass\n,g\nBolt,3")) == [[["Part", "Mass g"], ["Bolt", "3"]]]
