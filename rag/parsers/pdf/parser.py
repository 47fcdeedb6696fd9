"""PDF."""

from contextlib import closing

import pypdfium2 as pdfium

from rag.parsers import media
from rag.parsers.cleaning import letters_of
from rag.parsers.document import ParsedDocument, ParsedPage
from rag.parsers.ocr import Ocr
from rag.parsers.pages.paragraphs import Passage, blocks_of
from rag.parsers.pdf.continuation import Continuation
from rag.parsers.pdf.page import open_pdf, read_page
from rag.parsers.protocol import Source


class PdfParser:
    formats = (media.PDF,)

    def parse(self, source: Source) -> ParsedDocument:
        passages: list[list[Passage]] = []
        warnings = []
        ocr = Ocr(source)
        continuation = Continuation()
        with closing(open_pdf(source.path)) as pdf:
            source.limits.check_pages(len(pdf))
            title = pdf.get_metadata_value("Title")
            for index in range(len(pdf)):
                try:
                    with closing(pdf[index]) as page:
                        text = read_page(page, ocr)
                    continuation.follow(text.passages, text.frame)
                    passages.append(text.passages)
                    warnings.append(text.warning)
                except pdfium.PdfiumError:
                    continuation = Continuation()
                    passages.append([])
                    warnings.append("This page is damaged and cannot be read.")
                source.on_page(index + 1, len(pdf))
        pages = [ParsedPage(index + 1, blocks, warnings[index]) for index, blocks in enumerate(blocks_of(passages))]
        # The recorded title is often a file's name or a template's, so it counts only if the document shows it.
        is_shown = any(letters_of(title) in letters_of(page.text) for page in pages[:2])
        return ParsedDocument(media.PDF, title if is_shown else "", pages)
