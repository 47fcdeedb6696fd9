"""Shows a document's own sentence in a reply."""

import re

from rag.answering.markup import MarkerFilter

BRIEF_REPLY = 580  # characters
SHORTEST_QUOTE = 200
_ACTS_AS_MARKUP = re.compile(r"<(?=[\w/!])|(?<=\])[(:]|^[#>`~]")


def block_quote(text: str, key_words: str, *, after: str) -> str:
    """Markdown to append to a reply. A long sentence is cut down to the part around its key words."""
    markers = MarkerFilter()
    text = " ".join((markers.feed(text) + markers.finish()).split())
    if key_words:
        text = _around(text, " ".join(key_words.split()), max(SHORTEST_QUOTE, BRIEF_REPLY - len(after)))
    opening = "\n\n> " if after else "> "
    return opening + _ACTS_AS_MARKUP.sub(lambda sign: "\\" + sign[0], text)


def _around(text: str, key_words: str, length: int) -> str:
    if len(text) <= length or key_words not in text:
        return text
    key_start = text.index(key_words)
    key_end = key_start + len(key_words)
    start = max(0, min(key_start, (key_start + key_end - length) // 2, len(text) - length))
    end = max(key_end, start + length)
    before = text[start:key_start] if start == 0 else "… " + text[start:key_start].partition(" ")[2]
    behind = text[key_end:] if end >= len(text) else text[key_end:end].rpartition(" ")[0] + " …"
    return before + key_words + behind
