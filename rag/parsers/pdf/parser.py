"""PDF."""

import pypdfium2 as pdfium

from rag.parsers import media
from rag.parsers.document import Block, ParsedDocument, ParsedPage, UnreadableFile
from rag.parsers.protocol import Source


class PdfParser:
    formats = (media.PDF,)

    def parse(self, source: Source) -> ParsedDocument:
        try:
            pdf = pdfium.PdfDocument(source.path)
        except pdfium.PdfiumError as error:
            locked = "password" in str(error)
            raise UnreadableFile("The PDF is locked with a password." if locked else "The PDF is damaged.") from error
        pages = []
        for number, page in enumerate(pdf, 1):
            pages.append(ParsedPage(number, [Block("paragraph", page.get_textpage().get_text_range())]))
            source.on_page(number, len(pdf))
        return ParsedDocument(media.PDF, pages=pages)
