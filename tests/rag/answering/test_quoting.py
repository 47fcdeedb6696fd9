from html import unescape

import pytest
from django.utils.html import strip_tags

from companion.chat.markdown import to_html
from rag.answering.quoting import block_quote


def test_a_long_sentence_is_cut_between_words_and_shows_where():
    before, behind = (" ".join(f"{letter}{number}" for number in range(300)) for letter in "ab")
    sentence = f"{before} built in 1822 {behind}"
    quote = block_quote(sentence, "built in 1822", after="")
    assert quote.startswith("> … ") and quote.endswith(" …") and "built in 1822" in quote
    assert quote.removeprefix("> …").removesuffix("…") in sentence


@pytest.mark.parametrize(
    "sentence", ["See [the fees](https://example.org/pay).", "Write to <https://example.org>.", "# marks a comment."]
)
def test_markup_in_a_quoted_sentence_is_shown_as_it_was_written(sentence):
    assert unescape(strip_tags(to_html(block_quote(sentence, "", after="")))).strip() == sentence
