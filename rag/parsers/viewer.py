"""Show a real page, and find a quote on it."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from difflib import SequenceMatcher

import pypdfium2 as pdfium

from rag.parsers import image, media
from rag.parsers.cleaning import UNSPACED_SCRIPT, letters_of
from rag.parsers.document import Box, UnreadableFile
from rag.parsers.ocr import Ocr
from rag.parsers.pages.geometry import Word
from rag.parsers.pdf.page import box_on_page, draw, open_pdf, read_page
from rag.parsers.protocol import Source

_TALLEST = 12_000


def render(source: Source, number: int, width: int) -> bytes:
    if source.media_type in media.IMAGES:
        with image.open_image(source.path) as file:
            _check(number, image.page_count(file))
            picture = image.picture_of(file, number)
    else:
        with _pdf_page(source, number) as page:
            picture = draw(page, min(width / page.get_width(), _TALLEST / page.get_height()))
    height = min(max(round(picture.height * width / picture.width), 1), _TALLEST)
    if picture.width == width + 1:  # rounded up; scaling would blur it
        picture = picture.crop((0, 0, width, height))
    buffer = io.BytesIO()
    picture.resize((width, height)).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def locate(source: Source, number: int, quote: str) -> list[Box]:
    placed: list[tuple[str, Box]] = []
    if source.media_type in media.IMAGES:
        with image.open_image(source.path) as file:
            _check(number, image.page_count(file))
            scan = image.scan_page(file, number, Ocr(source))
    else:
        with _pdf_page(source, number) as page:
            text = read_page(page, Ocr(source))
            placed = [(part.text, box_on_page(page, part)) for word in text.words for part in _parts(word)]
            scan = text.scan
    placed += [(word.text, word.box) for word in scan.words]
    letters = [letters_of(text) for text, _ in placed]
    owners = [index for index, text in enumerate(letters) for _ in text]
    found = dict.fromkeys(owners[at] for span in _spans("".join(letters), letters_of(quote), owners) for at in span)
    boxes: list[Box] = []
    for index in found:
        box = placed[index][1]
        if boxes and _share_a_line(boxes[-1], box):
            box = box.joined(boxes.pop())
        boxes.append(box)
    return boxes


@contextmanager
def _pdf_page(source: Source, number: int) -> Iterator[pdfium.PdfPage]:
    if source.media_type != media.PDF:
        raise UnreadableFile("Only PDFs and images have pages to show.")
    with closing(open_pdf(source.path)) as pdf:
        _check(number, len(pdf))
        with closing(pdf[number - 1]) as page:
            yield page


def _check(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise UnreadableFile(f"The file has no page {number}.")


def _parts(word: Word) -> list[Word]:
    """Without spaces a whole line is one word, and a quote may begin anywhere in it."""
    if not UNSPACED_SCRIPT.search(word.text):
        return [word]
    step = (word.right - word.left) / len(word.text)
    lefts = [word.left + index * step for index in range(len(word.text))]
    return [replace(word, text=sign, left=x, right=x + step) for sign, x in zip(word.text, lefts, strict=True)]


def _spans(page: str, quote: str, owners: list[int]) -> list[range]:
    """Where the quote is, or else its long pieces: it may run on to the next page, or repeat a table's header."""
    at = first = page.find(quote)
    while at > 0 and owners[at - 1] == owners[at]:  # rather not in the middle of a word
        at = page.find(quote, at + 1)
    if first >= 0:
        at = first if at < 0 else at
        return [range(at, at + len(quote))]
    matches = SequenceMatcher(None, page, quote[:1500], autojunk=False).get_matching_blocks()
    spans = [range(match.a, match.a + match.size) for match in matches if match.size >= 12]
    return spans if sum(map(len, spans)) >= 0.4 * len(quote[:1500]) else []


def _share_a_line(one: Box, other: Box) -> bool:
    both = one.joined(other)
    if both.height < 1.4 * max(one.height, other.height):
        return both.width - one.width - other.width < 0.05
    is_upright = one.height > 2 * one.width and both.width < 1.2 * min(one.width, other.width)
    return is_upright and both.height - one.height - other.height < 0.02
