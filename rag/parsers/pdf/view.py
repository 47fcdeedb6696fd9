"""A page as it is shown: its picture, and where things are on that."""

import math
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from rag.parsers.document import Box
from rag.parsers.pages.geometry import Rectangle, Word, upright

if TYPE_CHECKING:
    from PIL.Image import Image

_OCR_PIXELS = 8_500_000  # a letter page at 300 dots an inch


def draw(page: pdfium.PdfPage, scale: float, grayscale: bool = False) -> "Image":
    return page.render(scale=scale, grayscale=grayscale).to_pil()


def frame_of(page: pdfium.PdfPage, turn: int) -> Rectangle:
    left, bottom, right, top = page.get_bbox()
    return upright(left, bottom, right, top, turn)


def box_on_page(page: pdfium.PdfPage, word: Word) -> Box:
    left, top, right, bottom = frame_of(page, word.turn)
    width, height = right - left, bottom - top
    box = Box(
        (word.left - left) / width,
        (word.top - top) / height,
        (word.right - word.left) / width,
        (word.bottom - word.top) / height,
    )
    return box.turned(page.get_rotation() // 90 - word.turn)


def on_page(part: Rectangle, frame: Rectangle) -> Rectangle:
    """Without what lies beyond the page's edges."""
    return max(part[0], frame[0]), max(part[1], frame[1]), min(part[2], frame[2]), min(part[3], frame[3])


def look_at(page: pdfium.PdfPage, turn: int, part: Rectangle, scale: float = 4) -> "Image":
    """A part of the page, in grey. It must lie on the page."""
    box = box_on_page(page, Word("", *part, turn=turn))
    width, height = page.get_size()
    right, bottom = 1 - box.left - box.width, 1 - box.top - box.height
    margins = box.left * width, bottom * height, right * width, box.top * height
    scale = min(scale, math.sqrt(_OCR_PIXELS / (box.width * width * box.height * height)))
    return page.render(scale=scale, crop=margins, grayscale=True).to_pil().convert("L")


def picture_for_ocr(page: pdfium.PdfPage) -> "Image":
    width, height = page.get_size()
    return draw(page, min(math.sqrt(_OCR_PIXELS / (width * height)), 6), grayscale=True)
