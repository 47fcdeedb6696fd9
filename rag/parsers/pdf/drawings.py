"""What a page holds besides its text: ruled lines, pictures, filled-in fields and notes."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rag.parsers.pdf.geometry import Rectangle, Word, upright

_THIN = 3.0
_MOST_RULES = 6000  # more is a drawing


@dataclass
class Drawings:
    rules: list[Rectangle] = field(default_factory=list)
    picture_share: float = 0  # of the page's area
    shapes: int = 0


def read_drawings(page: pdfium.PdfPage, turn: int) -> Drawings:
    found, handle = Drawings(), page.raw
    bounds = [ctypes.c_float() for _ in range(4)]
    area = max(page.get_width() * page.get_height(), 1)
    for index in range(raw.FPDFPage_CountObjects(handle)):
        item = raw.FPDFPage_GetObject(handle, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(item, *bounds):
            continue
        left, bottom, right, top = (bound.value for bound in bounds)
        width, height = right - left, top - bottom
        found.shapes += raw.FPDFFormObj_CountObjects(item) if kind == raw.FPDF_PAGEOBJ_FORM else 1
        if kind != raw.FPDF_PAGEOBJ_PATH:
            found.picture_share += width * height / area if _holds_picture(item) else 0
        elif max(width, height) > 2 * _THIN and len(found.rules) < _MOST_RULES:
            edges = [(left, bottom, right, top)] if min(width, height) <= _THIN else _edges(item)
            found.rules += [upright(*edge, turn) for edge in edges]
    return found


def _holds_picture(item: object, depth: int = 0) -> bool:
    kind = raw.FPDFPageObj_GetType(item)
    if kind != raw.FPDF_PAGEOBJ_FORM or depth > 4:
        return kind == raw.FPDF_PAGEOBJ_IMAGE
    count = min(raw.FPDFFormObj_CountObjects(item), 20)
    return any(_holds_picture(raw.FPDFFormObj_GetObject(item, index), depth + 1) for index in range(count))


def _edges(path: object) -> list[Rectangle]:
    """The sides of a stroked path that has only level and upright ones."""
    fill, stroke, matrix = ctypes.c_int(), ctypes.c_int(), raw.FS_MATRIX()
    if not raw.FPDFPath_GetDrawMode(path, fill, stroke) or not stroke.value:
        return []
    raw.FPDFPageObj_GetMatrix(path, matrix)
    x, y, last, edges = ctypes.c_float(), ctypes.c_float(), (0.0, 0.0), []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_RULES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = (matrix.a * x.value + matrix.c * y.value + matrix.e, matrix.b * x.value + matrix.d * y.value + matrix.f)
        if (kind := raw.FPDFPathSegment_GetType(segment)) != raw.FPDF_SEGMENT_MOVETO:
            (left, right), (bottom, top) = sorted([last[0], point[0]]), sorted([last[1], point[1]])
            if kind != raw.FPDF_SEGMENT_LINETO or min(right - left, top - bottom) > 1:
                return []
            edges.append((left, bottom, right, top))
        last = point
    return edges


def read_annotations(page: pdfium.PdfPage, turn: int) -> tuple[list[Word], list[str]]:
    """What was filled into the form's fields, placed where they are, and the text of the notes."""
    entries: list[Word] = []
    notes, box = [], raw.FS_RECTF()
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            if (value := _field_value(page, annotation)) and raw.FPDFAnnot_GetRect(annotation, box):
                (left, right), (bottom, top) = sorted([box.left, box.right]), sorted([box.bottom, box.top])
                left, top, right, bottom = upright(left, bottom, right, top, turn)
                top += min(max(bottom - top - 10, 0) / 2, 8)
                right = min(right, left + 5 * len(value))
                entries.append(Word(value, left + 1, top, right, top + 10, 10, turn=turn, drawn=10**7 + len(entries)))
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            notes.append(_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    return entries, list(dict.fromkeys(filter(None, notes)))


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield annotation
            raw.FPDFPage_CloseAnnot(annotation)


def _field_value(page: pdfium.PdfPage, annotation: object) -> str:
    if not (form := page.formenv):
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0").split())
