"""A sheet is read with its number formats, hidden rows and filters."""

import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import WINDOWS_EPOCH

from rag.parsers.office.number_formats import shown
from tests.rag.parsers.as_seen.cases import tables, workbook
from tests.rag.parsers.office_files import saved


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (1234.5, r"[$R$-416]\ #,##0.00", "R$ 1234.50"),
        (1234.5, r"#,##0.00\ [$€-407]", "1234.50 €"),
        (7, '"CHF" 0.00', "CHF 7.00"),
        (7.25, '0.0" m/s"', "7.3 m/s"),
        (7, r"0\ \k\g", "7 kg"),
        (7.5, 'General" days"', "7.5 days"),
        (7, '0" %"', "7 %"),
        (0.0725, "0.0%", "7.3%"),
        (-7, "£0.00", "-£7.00"),
        (-7, "0;[Red]0", "-7"),
        (-7, '0" kr";-0" kr"', "-7 kr"),
        (-7, '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)', "-$7"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"_);_(@_)', "$0"),
        (-7, '0" owed";0" due"', "7 due"),
        (0, '0;-0;"free"', "free"),
        (7, ";;;", ""),
        (2.25, "# ?/?", "2 1/4"),
        (0.5, '# ?/16" in"', "8/16 in"),
        (12340, "0.00E+00", "1.23E+04"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (12_400, '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "12K"),
        (42, "00000", "00042"),
        (5550123, "000-0000", "555-0123"),
        (45000.75, "dd/mm/yyyy", "2023-03-15"),
        (45000.75, "[$-409]m/d/yy h:mm AM/PM", "2023-03-15 18:00"),
        (45000, "mmm-yy", "2023-03"),
        (45000, "dddd", "Wednesday"),
        (1.5, "[h]:mm", "36:00"),
        (62.5 / 86400, "mm:ss.0", "00:01:02.5"),
    ],
)
def test_a_number_is_shown_by_its_format(number, code, text):
    assert shown(number, code, WINDOWS_EPOCH) == text


def test_a_sheet_has_its_units_and_says_what_it_lacks(read):
    book = workbook(["Part", "Key", "Mass"], ["Bolt", "x", 3], ["Nut", "y", 4], ["Pin", "z", 5], ["All", "", "=C2+C4"])
    sheet = book.active
    sheet["C2"].number_format = '0" g"'
    sheet["C4"].font = Font(strike=True)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    book.create_sheet("Answers").append(["secret"])
    book["Answers"].sheet_state = "hidden"
    page = read("xlsx", saved(book))
    assert page.text == "Sheet\n\nPart | Mass\nBolt | 3 g\nPin | \nAll | =C2+C4"
    assert all(words in page.warning for words in ("struck out", "Hidden", "no saved result"))


def test_rows_behind_a_filter_still_count(read):
    book = workbook(["Part", "Mass"], ["Bolt", 3], ["Nut", 4])
    book.active.auto_filter.ref = "A1:B3"
    book.active.auto_filter.add_filter_column(0, ["Bolt"])
    book.active.row_dimensions[3].hidden = True
    page = read("xlsx", saved(book))
    assert (tables(page)[0][-1], page.warning) == (["Nut", "4"], "")
