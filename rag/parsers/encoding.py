"""Decode text whose encoding nobody recorded."""

import codecs
import re
import unicodedata
from collections import Counter
from contextlib import suppress

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE_BYTES = 32_768
# Files labelled with the encoding on the left are in practice written in its superset.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
}
_USUAL = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "koi8_u"),
    *("cp866", "iso8859_2", "iso8859_5", "iso8859_7", "cp932", "euc_jp", "gb18030", "cp950", "cp949"),
]
_WESTERN = ["äöüßé", "àâæçéèêëîïôœùûü", "áéíñóúüºª", "àáâãçéêíóôõúºª", "àèéìòù", "åäöæøé", "áðéíóúýþæö"]
# Statistics fail on a short file, so first ask whether it spells one language in a Latin code page.
_ALPHABETS = {
    "cp1252": _WESTERN,
    "cp1250": ["ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"],
    "iso8859_2": ["ąćęłńóśźż", "áčďéěíňóřšťúůýž"],
    "cp1254": ["çğıöşüâîİ"],
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž"],
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_PUNCTUATION = set("€£¥§©®°±²³µ·«»¿¡½¼¾×÷–—‘’“”„…•™´\xa0\xad")


def _wide_encoding(data: bytes) -> str:
    """UTF-16 or UTF-32 without a byte order mark, or nothing."""
    sample = data[:4096]
    if len(sample) < 4 or not (b"\0" in sample or _CONTROL_BYTES.search(sample)):
        return ""
    for encoding, zeros in [("utf-32-le", sample[2::4] + sample[3::4]), ("utf-32-be", sample[::4] + sample[1::4])]:
        if zeros.count(0) > 0.95 * len(zeros) and sample.count(0) < 0.8 * len(sample):
            return encoding
    for encoding, high, low in [("utf-16-le", sample[1::2], sample[::2]), ("utf-16-be", sample[::2], sample[1::2])]:
        if low.count(0) > 0.1 * len(low):
            continue
        if sum(byte < 9 or byte == 14 for byte in high) > 0.7 * len(high):
            return encoding
    if "\ufffd" in sample.decode("utf-8", "replace")[:-1] or sample.count(0) > 0.1 * len(sample):
        for encoding in ("utf-16-le", "utf-16-be"):
            text = sample.decode(encoding, "replace")
            if len(re.findall("[\t\n\r -~\u2010-\u2026\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff00-\uffef]", text)) > (
                0.97 * len(text)
            ) and re.search("[\n 。，、]", text):
                return encoding
    return ""


def is_binary(head: bytes) -> bool:
    if head.startswith(tuple(_BYTE_ORDER_MARKS)) or _wide_encoding(head):
        return False
    content = head.rstrip(b"\0")  # a crash leaves text padded with NUL
    if not content or content.count(0) > max(4, 0.15 * len(content)):
        return True
    return len(_CONTROL_BYTES.findall(content)) > max(2, 0.02 * len(content))


def decode(data: bytes, declared: str = "") -> str:
    """`declared` is the file's own claim, which counts only if the bytes are not Unicode."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    if data.isascii() and b"\x1b$B" in data:
        return data.decode("iso2022_jp", "replace")
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if not broken or len(text) - len(text.encode("ascii", "ignore")) >= 4 * broken:
        return text
    if declared:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(declared).name
            if not name.startswith("utf"):
                return data.decode(_SUPERSETS.get(name, name))
    return data.decode(_guess(data), "replace")


def _guess(data: bytes) -> str:
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    if len(sample) > _SAMPLE_BYTES:
        sample = sample[:_SAMPLE_BYTES].rpartition(b"\n")[0] or sample[:_SAMPLE_BYTES].rpartition(b" ")[0] or sample
    fits = {encoding: _fit(sample.decode(encoding, "replace"), alphabets) for encoding, alphabets in _ALPHABETS.items()}
    best = max(fits, key=lambda encoding: fits[encoding])
    if fits[best] >= 0.9:
        return best
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_USUAL, preemptive_behaviour=False).best()
    if match is None or (match.encoding in fits and fits["cp1252"] >= 0.6):
        return best
    return match.encoding


def _fit(text: str, alphabets: list[str]) -> float:
    """The share of the characters outside ASCII that are at home in one of the alphabets."""
    counts = Counter(re.findall(r"[^\x00-\x7f]", text))
    total = counts.total()
    # Long runs of accented letters, and symbols or capitals inside words, are another encoding in disguise.
    odd = sum(map(len, re.findall(r"[^\x00-\x7f]{4,}", text)))
    for inner in re.findall(r"(?<=[a-z])[^\x00-\x7f’–—´\xa0\xad…](?=[a-z])", text):
        odd += unicodedata.category(inner) != "Ll"
    at_home = max(
        sum(count for sign, count in counts.items() if sign in _PUNCTUATION or sign in letters + letters.upper())
        for letters in alphabets
    )
    return (at_home - odd) / total if total else 1.0
