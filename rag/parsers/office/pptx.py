"""PowerPoint slides, with the speaker's notes."""

from collections.abc import Iterator
from contextlib import closing

from rag.parsers import media
from rag.parsers.document import Block, ParsedDocument, ParsedPage
from rag.parsers.ocr import Ocr
from rag.parsers.office import drawing
from rag.parsers.office.package import Element, Package, attribute, child, every, name_of
from rag.parsers.office.pictures import read_pictures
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
                elif blocks := _slide(package, links[link_id][1]):
                    pages.append(ParsedPage(number, blocks))
                else:
                    pages.append(read_pictures(package, package.linked(links[link_id][1], "image"), ocr, number))
                source.on_page(number, len(ids))
        return ParsedDocument(media.PPTX, pages=pages)


def _slide(package: Package, part: str) -> list[Block]:
    blocks = sorted(shapes(package, part), key=lambda block: block.kind != "heading")
    for notes in package.linked(part, "notesSlide"):
        blocks += shapes(package, notes)
    for comments in map(package.xml, package.linked(part, "comments")):
        texts = [text.text or "" for text in every(comments, "text")] + drawing.paragraphs(comments)
        blocks += [Block("paragraph", text) for text in texts]
    return blocks


def shapes(package: Package, part: str) -> list[Block]:
    links = package.links(part)

    def walk(parent: Element) -> Iterator[Block]:
        for element in parent[:1] if name_of(parent) == "AlternateContent" else parent:
            name = name_of(element)
            if name == "sp":
                yield from _text_shape(element)
            elif name == "tbl":
                yield from drawing.table(element)
            elif name in ("chart", "relIds"):
                yield from drawing.embedded(element, package, links)
            else:
                yield from walk(element)

    return list(walk(package.xml(part)))


def _text_shape(shape: Element) -> list[Block]:
    role, texts = attribute(child(shape, "nvSpPr", "nvPr", "ph"), "type"), drawing.paragraphs(shape)
    if role in ("title", "ctrTitle") and texts:
        return [Block("heading", " ".join(texts), 1 if role == "ctrTitle" else 2)]
    return [] if role in ("sldNum", "dt") else [Block("paragraph", text) for text in texts]
