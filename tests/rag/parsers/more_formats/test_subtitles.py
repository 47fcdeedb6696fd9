import pytest

from tests.rag.parsers.more_formats.cases import texts

SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>The ferry</i> leaves
at <font color="red">nine</font>.

2
00:00:02,000 --> 00:00:03,000
No.

3
00:00:03,000 --> 00:00:04,000
No.

4
00:01:00,000 --> 00:01:01,000
If a < b and c > d, {we} sail 10:00:00.0 to 11:00:00.0 in
1984
"""
ROLLING = """WEBVTT
Kind: captions

00:00.000 --> 00:02.000 align:start position:0%
\x20
the<00:00:00.500><c> ferry</c><00:00:01.000><c> leaves</c>

00:02.000 --> 00:02.010
the ferry leaves
\x20

NOTE check this

second-cue
00:02.010 --> 00:04.000
the ferry leaves
at<00:00:03.000><c> nine</c>

00:04.000 --> 00:06.000
at nine
rain &amp; shine

00:06.000 --> 00:07.000
<v Zoë>Thank you.

00:07.000 --> 00:08.000
<v Zoë>Goodbye.
"""
ASS = """[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,at nine, sharp.
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,check this
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\b1}The ferry\\Nleaves
Dialogue: 1,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\blur3}The ferry\\Nleaves
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 9 9{\\p0}
"""


@pytest.mark.parametrize(
    ("content", "paragraphs"),
    [
        (SRT, ["The ferry leaves at nine. No. No.", "If a < b and c > d, {we} sail 10:00:00.0 to 11:00:00.0 in 1984"]),
        (ROLLING, ["the ferry leaves at nine rain & shine", "Zoë: Thank you. Goodbye."]),
        (ASS, ["The ferry leaves at nine, sharp."]),
    ],
    ids=["srt", "vtt", "ass"],
)
def test_subtitles_give_what_is_said_once(read, content, paragraphs):
    assert texts(read("subtitles", content)) == paragraphs
