"""A form is read with its ticks, choices and typed answers."""

from tests.rag.parsers.as_seen.cases import each
from tests.rag.parsers.office_files import docx, open_document, paragraph, run


def control(settings, text):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def legacy_field(data):
    return f"<w:r><w:fldChar><w:ffData>{data}</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORM</w:instrText></w:r>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def rtf_field(settings):
    return r"{\field{\*\fldinst FORM {\*\formfield{" + settings + r"}}}{\fldrslt}}"


@each(
    docx_controls=docx(
        paragraph(
            control('<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>', "o"),
            "Bus",
            control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', "x"),
            "Train Seat: ",
            control("<w:dropDownList/>", "aisle"),
            control("<w:showingPlcHdr/>", "Click here to enter text."),
        )
    ),
    docx_legacy=docx(
        paragraph(
            legacy_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
            "Bus",
            legacy_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
            "Train Seat:",
            legacy_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="any"/><w:listEntry w:val="aisle"/></w:ddList>'
            ),
        )
    ),
    docx_symbols=docx(
        paragraph(
            symbol("Wingdings 2", "F0A3"), " Bus ", run("ý", '<w:rFonts w:ascii="Wingdings"/>'), " Train Seat: aisle"
        )
    ),
    html="<form><input type=radio>Bus<label><input type=radio checked>Train</label> Seat:"
    "<select><option>any<option selected>aisle</select><input type=password value=secret></form>",
    html_typed="<input type=checkbox>Bus<input type=checkbox checked>Train Seat:<input value=aisle>",
    odt=open_document(
        "text",
        '<office:forms><form:form><form:checkbox form:id="a" form:label="Bus"/>'
        '<form:checkbox form:id="b" form:label="Train" form:current-state="checked"/>'
        '<form:text form:id="c" form:current-value="aisle"/></form:form></office:forms>'
        '<text:p><drawing:control drawing:control="a"/><drawing:control drawing:control="b"/>'
        'Seat:<drawing:control drawing:control="c"/></text:p>',
    ),
    rtf=r"{\rtf1 "
    + rtf_field(r"\fftype1\ffres25\ffdefres0")
    + "Bus"
    + rtf_field(r"\fftype1\ffres1")
    + "Train Seat:"
    + rtf_field(r"\fftype2\ffres1{\*\ffl any}{\*\ffl aisle}")
    + "}",
    rtf_symbols=r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Wingdings;}}{\f1\'a8} Bus {\f1\u-3843?} Train Seat: aisle}",
    md="- [ ] Bus\n- [x] Train\n\nSeat: aisle",
)
def test_a_form_is_read_with_its_answers(read, ending, content):
    assert " ".join(read(ending, content).text.split()) == "☐ Bus ☒ Train Seat: aisle"
