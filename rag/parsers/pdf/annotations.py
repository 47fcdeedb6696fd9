"""What was added to a page: entries in its form's fields, notes, and marks on its text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.pages.geometry import TICKED, UNTICKED, Rectangle, Word, upright

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # among a field's flags
_SIZE = 10  # that an entry is taken to have


@dataclass
class Annotations:
    entries: list[Word] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    strikes: list[Rectangle] = field(default_factory=list)  # lines through text
    scribbles: list[Rectangle] = field(default_factory=list)  # pen strokes and stamps
    has_fields: bool = False


def read_annotations(page: pdfium.PdfPage, turn: int) -> Annotations:
    found = Annotations()
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            continue
        box = _rectangle(annotation, turn)
        if kind == raw.FPDF_ANNOT_WIDGET:
            found.has_fields = True
            if value := _field_value(page, annotation):
                found.entries.append(_entry(value, box, turn))
            continue
        note = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for left, top, right, bottom in _marked_lines(annotation, turn) or [box]:
                found.strikes.append((left, (top + bottom) / 2, right, (top + bottom) / 2))
        elif kind in (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP):
            found.scribbles.append(box)
        if note and kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_CARET) and box[3] - box[1] < 3 * _SIZE:
            found.entries.append(_entry(note, box, turn))  # typed onto a line of the page
        elif note:
            found.notes.append(note)
    found.notes = list(dict.fromkeys(found.notes))
    return found


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                yield annotation
            raw.FPDFPage_CloseAnnot(annotation)


def _rectangle(annotation: object, turn: int) -> Rectangle:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    left, right = sorted([box.left, box.right])
    bottom, top = sorted([box.bottom, box.top])
    return upright(left, bottom, right, top, turn)


def _marked_lines(annotation: object, turn: int) -> list[Rectangle]:
    lines, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            across = [quad.x1, quad.x2, quad.x3, quad.x4]
            up = [quad.y1, quad.y2, quad.y3, quad.y4]
            lines.append(upright(min(across), min(up), max(across), max(up), turn))
    return lines


def _entry(text: str, box: Rectangle, turn: int) -> Word:
    """Placed on the field's first line."""
    left, top, right, bottom = box
    top += min((bottom - top - _SIZE) / 2, 8)
    if text not in (TICKED, UNTICKED):
        right = min(right, left + 1 + _SIZE / 2 * len(text))
    return Word(text, left + 1, top, right, top + _SIZE, _SIZE, turn=turn, is_entry=True)


def _field_value(page: pdfium.PdfPage, annotation: object) -> str:
    if not (form := page.formenv):  # merging PDFs often loses the form, and keeps its fields
        if state := _string(raw.FPDFAnnot_GetStringValue, annotation, b"AS"):
            return UNTICKED if state == "Off" else TICKED
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, annotation) else UNTICKED
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    # A choice's value may be a code, where the page shows its label.
    chosen = [
        _string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0").split())
