"""Equations, powers, indices and Greek letters keep their meaning."""

import pytest

from tests.rag.parsers.as_seen.cases import each, odt, rich_cell
from tests.rag.parsers.office_files import docx, paragraph, pptx, run, shape, slide_run


def math(name, **parts):
    def content(part):
        return part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>"

    if name == "r":
        return content(parts["t"])
    return f"<m:{name}>{''.join(f'<m:{key}>{content(part)}</m:{key}>' for key, part in parts.items())}</m:{name}>"


THIRD = math("f", num="1", den="3")


@pytest.mark.parametrize(
    ("omml", "mathml", "text"),
    [
        (math("r", t="5") + THIRD, "<mn>5</mn><mfrac><mn>1</mn><mn>3</mn></mfrac>", "5 1/3"),
        (THIRD + math("r", t="h"), "<mfrac><mn>1</mn><mn>3</mn></mfrac><mo>&#x2062;</mo><mi>h</mi>", "(1/3)h"),
        (
            math("f", num="a+b", den="2c"),
            "<mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mrow><mn>2</mn><mi>c</mi></mrow></mfrac>",
            "(a+b)/(2c)",
        ),
        (
            math("sSup", e="x", sup="n") + math("r", t="y"),
            "<msup><mi>x</mi><mi>n</mi></msup><mi>y</mi>",
            "x^n y",
        ),
        (math("sSubSup", e="v", sub="0", sup="2"), "<msubsup><mi>v</mi><mn>0</mn><mn>2</mn></msubsup>", "v_0^2"),
        (math("rad", deg="3", e="8"), "<mroot><mn>8</mn><mn>3</mn></mroot>", "(8)^(1/3)"),
    ],
)
def test_an_equation_keeps_its_meaning(read, omml, mathml, text):
    frame = '<drawing:frame><drawing:object xlink:href="./Formula"/><drawing:image/></drawing:frame>'
    files = {
        "docx": docx(paragraph("Take ", f"<m:oMath>{omml}</m:oMath>", " now")),
        "pptx": pptx(shape(slide_run("Take "), f"<m:oMath>{omml}</m:oMath>", slide_run(" now"))),
        "html": f"<p>Take <span><math>{mathml}</math></span><span aria-hidden=true>drawn</span> now",
        "odt": odt(f"Take {frame} now", parts={"Formula/content.xml": f"<math>{mathml}</math>"}),
    }
    pages = [read(ending, content) for ending, content in files.items()]
    assert {(page.text, page.warning) for page in pages} == {(f"Take {text} now", "")}


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


@each(
    docx=docx(paragraph("2¼ 10", run("-3", UP), " CO", run("2", DOWN), " 2", run("n", UP))),
    pptx=pptx(
        shape(
            *map(
                slide_run,
                ["2¼ 10", "-3", " CO", "2", " 2", "n"],
                ["", 'baseline="30000"', "", 'baseline="-25000"', "", 'baseline="30000"'],
            )
        )
    ),
    xlsx=rich_cell("2¼ 10", ("-3", {"vertAlign": "superscript"}), " CO", ("2", {"vertAlign": "subscript"}), " 2^n"),
    odt=odt('2¼ 10<text:span text:style-name="T1">-3</text:span> CO₂ 2^n', 'style:text-position="30% 58%"'),
    rtf=r"{\rtf1 2\'bc 10{\super -3} CO\sub 2\nosupersub  2{\super n}}",
    html='<p>2¼ 10<sup>-<i>3</i></sup> CO<sub>2</sub> 2<span style="vertical-align: super">n</span>',
    md="2¼ 10<sup>-3</sup> CO<sub>2</sub> 2<sup>n</sup>",
)
def test_raised_and_lowered_text_does_not_join_its_base(read, ending, content):
    assert read(ending, content).blocks[-1].text == "2¼ 10⁻³ CO₂ 2^n"


def test_a_greek_letter_in_the_symbol_font_is_not_latin(read):
    assert read("docx", docx(paragraph("5 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), "g"))).text == "5 μg"
