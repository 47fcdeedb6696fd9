import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.chat.marks import marked_html

PIECES = [
    "<script>",
    "<img src=x onerror=a()>",
    "![a](https://far.example/a.png)",
    "[a](javascript:a())",
    "```",
    "$",
    "$$",
    "\n",
    "|a|b|\n|-|-|\n",
    '<div hx-get="/">',
    "**",
    "word ",
    "⸢0⸣",
    r"\href{javascript:a}{b}",
    r"\text{<img src=x>}",
    '"',
]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.integers(0, 80), st.integers(0, 80))
def test_a_models_text_never_runs_or_loads_anything(text, start, end):
    html = marked_html(
        text, [(min(end, len(text)), "<b>1</b>")], [sorted((min(start, len(text)), min(end, len(text))))]
    )
    for element in lxml.html.fragment_fromstring(html, create_parent=True).iter():
        assert element.tag not in ("script", "img", "iframe", "style")
        assert not [name for name in element.attrib if name.startswith(("on", "hx-", "data-", "src"))]
        assert element.get("href", "https:").startswith(("http", "mailto:"))


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("|a|\n|-|\n|1|", "<td>1</td>"),
        ("```python\ndef f(): ...", 'class="k"'),
        (r"\(x^2\)", "<msup>"),
        ("$5 or $6", "$5 or $6"),
    ],
)
def test_tables_code_and_maths_are_drawn_even_half_written(markdown, html):
    assert html in marked_html(markdown)


def test_markers_and_marks_land_on_their_sentences():
    html = marked_html("**Yes** it is. Maybe not.", [(14, "<b>1</b>")], [(15, 25)])
    assert 'it is.<b>1</b> <span class="unsupported">Maybe not.</span>' in html
