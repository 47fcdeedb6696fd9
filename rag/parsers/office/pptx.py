"""PowerPoint slides, with the speaker's notes."""

from contextlib import closing

from rag.parsers import media
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.elements import every
from rag.parsers.ocr import Ocr
from rag.parsers.office.drawing import Drawing
from rag.parsers.office.package import Package
from rag.parsers.office.pictures import read_pictures
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source


class PptxParser:
    formats = (media.PPTX,)

    def parse(self, source: Source) -> ParsedDocument:
        pages, ocr = [], Ocr(source)
        with closing(Package(source)) as package:
            main = package.main_part("ppt/presentation.xml")
            links = package.links(main)
            ids = [value for slide in every(package.xml(main), "sldId") for key, value in slide.items() if "}" in key]
            source.limits.check_pages(len(ids))
            for number, link_id in enumerate(ids, 1):
                if link_id not in links:
                    pages.append(ParsedPage(number, [], "This slide is damaged and cannot be read."))
                else:
                    pages.append(_page(package, links[link_id][1], number, ocr))
                source.on_page(number, len(ids))
        return ParsedDocument(media.PPTX, pages=pages)


def _page(package: Package, part: str, number: int, ocr: Ocr) -> ParsedPage:
    omitted: set[Omission] = set()
    slide = Drawing(package, part, omitted)
    blocks = sorted(slide.blocks(), key=lambda block: block.kind != "heading")
    for notes in package.linked(part, "notesSlide"):
        blocks += Drawing(package, notes, omitted).blocks()
    for comments in map(package.xml, package.linked(part, "comments")):
        texts = [text.text or "" for text in every(comments, "text")] + slide.paragraphs(comments)
        blocks += [Block("paragraph", text) for text in texts]
    if blocks:
        return ParsedPage(number, blocks, warning_of(omitted))
    page = read_pictures(package, package.linked(part, "image"), ocr, number)
    page.warning = f"{page.warning} {warning_of(omitted - {Omission.PICTURE})}".strip()
    return page
