"""Tell a file's type from its bytes. The name only chooses between kinds of plain text."""

import mmap
import re
import zipfile
from pathlib import Path, PurePath

from rag.parsers.encoding import decode, is_binary

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."

PDF = "application/pdf"
DOCX = _OFFICE + "wordprocessingml.document"
PPTX = _OFFICE + "presentationml.presentation"
XLSX = _OFFICE + "spreadsheetml.sheet"
ODT = _OPEN_DOCUMENT + "text"
ODP = _OPEN_DOCUMENT + "presentation"
ODS = _OPEN_DOCUMENT + "spreadsheet"
EPUB = "application/epub+zip"
RTF = "application/rtf"
HTML = "text/html"
MARKDOWN = "text/markdown"
CSV = "text/csv"
TEXT = "text/plain"
ZIP = "application/zip"
OLD_OFFICE = "application/x-ole-storage"
LOCKED_OFFICE = "application/encrypted"
DAMAGED = "application/x-damaged"
UNKNOWN = "application/octet-stream"

_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/tiff": rb"II\*\x00|MM\x00\*",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\x00\x00\x00\x00",
}
IMAGES = tuple(_IMAGE_SIGNATURES)
_TEXT_ENDINGS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".rmd", ".qmd"], MARKDOWN),
    **dict.fromkeys([".csv", ".tsv", ".psv", ".tab"], CSV),
    **dict.fromkeys([".html", ".htm", ".xhtml"], HTML),
}
_NEVER_TEXT = {".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".epub", ".zip", ".png", ".jpg", ".jpeg"}
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body)\b", re.I)


def detect(path: Path, name: str) -> str:
    with path.open("rb") as file:
        head = file.read(8192)
    ending = PurePath(name).suffix.lower()
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_type(path)
    if head.lstrip().startswith(b"%PDF-") or (b"%PDF-" in head[:1024] and (ending == ".pdf" or is_binary(head))):
        return PDF
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_type(path)
    for media_type, signature in _IMAGE_SIGNATURES.items():
        if re.match(signature, head, re.S):
            return media_type
    if head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        return RTF
    if not is_binary(head):
        if b"<" in head[:200] and _HTML_START.match(decode(head)):
            return HTML
        if ending not in _NEVER_TEXT:
            return _TEXT_ENDINGS.get(ending, TEXT)
    return DAMAGED if ending in _NEVER_TEXT else UNKNOWN


def _compound_type(path: Path) -> str:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return LOCKED_OFFICE if content.find("EncryptedPackage".encode("utf-16-le")) >= 0 else OLD_OFFICE


def _zip_type(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            declared = ""
            if "mimetype" in names:
                with archive.open("mimetype") as file:
                    declared = file.read(100).decode("ascii", "replace").strip().removesuffix("-template")
    except RuntimeError:  # encrypted; unpacking says so
        return ZIP
    except Exception:  # zipfile has many ways to fail on a broken file
        return DAMAGED
    if declared in (ODT, ODP, ODS, EPUB):
        return declared
    if "META-INF/container.xml" in names:
        return EPUB
    if "[Content_Types].xml" in names:
        folders = {name.partition("/")[0] for name in names}
        return next((kind for key, kind in [("word", DOCX), ("ppt", PPTX), ("xl", XLSX)] if key in folders), UNKNOWN)
    return UNKNOWN if declared.startswith("application/") else ZIP
