"""Struck and hidden text is left out, and what cannot be read gets a warning."""

import pytest

from rag.parsers import UnreadableFile
from tests.rag.parsers.as_seen.cases import each, odt, rich_cell
from tests.rag.parsers.office_files import docx, epub, paragraph, pptx, run, shape, slide_run

OLD_STYLE = (
    '<w:style w:styleId="Base"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Old"><w:basedOn w:val="Base"/></w:style>'
)
KEPT = '<w:strike w:val="0"/>'


@each(
    docx=docx(paragraph("Fee: ", run("12", "<w:strike/>"), "15")),
    docx_double=docx(paragraph("Fee: ", run("12", f"<w:dstrike/>{KEPT}"), "15")),
    docx_style=docx(paragraph("Fee: ", run("12", '<w:rStyle w:val="Old"/>'), "15"), OLD_STYLE),
    docx_paragraph_style=docx(
        paragraph('<w:pPr><w:pStyle w:val="Old"/></w:pPr>', run("Fee: ", KEPT), "12", run("15", KEPT)), OLD_STYLE
    ),
    docx_tracked=docx(paragraph("Fee: ", f"<w:del>{run('12')}</w:del><w:ins>{run('15')}</w:ins>")),
    docx_moved=docx(paragraph("Fee: ", f"<w:moveFrom>{run('12')}</w:moveFrom><w:moveTo>{run('15')}</w:moveTo>")),
    docx_equation=docx(paragraph("Fee: ", f"<m:oMath>{run('12', '<w:strike/>')}<m:r><m:t>15</m:t></m:r></m:oMath>")),
    pptx=pptx(shape(slide_run("Fee: "), slide_run("12", 'strike="sngStrike"'), slide_run("15", 'strike="noStrike"'))),
    xlsx=rich_cell("Fee: ", ("12", {"strike": True}), "15"),
    odt=odt('Fee: <text:span text:style-name="T1">12</text:span>15', 'style:text-line-through-style="solid"'),
    rtf=r"{\rtf1 Fee: {\strike 12}15\par}",
    rtf_switched=r"{\rtf1 Fee: \striked1 12\striked0 15\par}",
    rtf_tracked=r"{\rtf1 Fee: {\deleted\strike0 12}{\revised 15}\par}",
    html="<p>Fee: <del><b>1</b>2</del><ins>15</ins>",
    html_inline='<p>Fee: <span style="color: red; TEXT-DECORATION: red line-through">12</span>15',
    html_class="<style>.was {text-decoration: line-through} p .now {text-decoration: none} ::? {}</style>"
    '<p>Fee: <span class="was">12</span><span class="was now">15</span>',
    epub=epub('<p>Fee: <span class="was">12</span>15</p>', ".was {text-decoration-line: line-through}"),
    md="Fee: ~~12~~15",
    md_sign="Fee: ~~12%~~15",
    md_tag="Fee: <strike>12</strike>15",
    md_blocks="<del>\n\nFee: 12\n\n</del>\n\nFee: 15",
)
def test_struck_text_is_left_out_with_a_warning(read, ending, content):
    page = read(ending, content)
    assert page.blocks[-1].text == "Fee: 15"
    assert "12" not in page.text
    assert "struck out" in page.warning


def test_a_struck_item_keeps_its_number(read):
    level = '<w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    item = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = paragraph(item, run("Old", "<w:strike/>")) + paragraph(item, "New")
    assert read("docx", docx(body, numbering=f'<w:num w:numId="1">{level}</w:num>')).text == "2. New"


def test_text_that_a_style_hides_is_not_read(read):
    style = '<w:style w:styleId="Key"><w:rPr><w:vanish/></w:rPr></w:style>'
    page = read("docx", docx(paragraph("Answer:", run("seven", '<w:rStyle w:val="Key"/>')), style))
    assert (page.text, page.warning) == ("Answer:", "")


def test_markdown_keeps_signs_that_are_no_markup(read):
    assert read("md", "a<b & `<s>` ~~x~~ R&amp;D ~5 2*3*4").text == "a<b & <s> R&D ~5 2*3*4"


@pytest.mark.parametrize(
    ("ending", "content", "cause"),
    [
        ("docx", docx(paragraph("See", "<w:r><w:object/></w:r>")), "embedded object"),
        ("docx", docx(paragraph("See", '<w:r><c:chart r:id="gone"/></w:r>')), "chart"),
        ("docx", docx(paragraph("See", "<w:r><w:drawing><a:pic/></w:drawing></w:r>")), "Pictures"),
        ("pptx", pptx(shape(slide_run("See")) + "<p:graphicFrame><p:oleObj/></p:graphicFrame>"), "embedded object"),
        ("odt", odt("See<drawing:frame><drawing:object-ole/></drawing:frame>"), "embedded object"),
        ("rtf", r"{\rtf1 See{\object{\*\objdata 0105}}}", "embedded object"),
        ("html", "<p>See<img src=plan.png>", "Pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gets_a_warning(read, ending, content, cause):
    page = read(ending, content)
    assert page.text == "See"
    assert cause in page.warning


def test_a_file_with_only_struck_text_is_refused_with_the_cause(read):
    with pytest.raises(UnreadableFile, match="struck out"):
        read("md", "~~Cancelled~~")
