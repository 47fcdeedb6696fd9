"""EPUB books."""

import posixpath
from contextlib import closing

from rag.parsers import media
from rag.parsers.document import Block, ParsedDocument, ParsedPage, UnreadableFile
from rag.parsers.elements import attribute, every
from rag.parsers.encoding import decode
from rag.parsers.html import page_blocks
from rag.parsers.office.package import Package, resolve
from rag.parsers.omissions import Omission, warning_of
from rag.parsers.protocol import Source


class EpubParser:
    formats = (media.EPUB,)

    def parse(self, source: Source) -> ParsedDocument:
        blocks: list[Block] = []
        omitted: set[Omission] = set()
        with closing(Package(source)) as package:
            index = attribute(next(every(package.xml("META-INF/container.xml"), "rootfile"), None), "full-path")
            book = package.xml(index)
            parts = {
                item.get("id"): resolve(index, item.get("href", ""))
                for item in every(book, "item")
                if "nav" not in item.get("properties", "").split()
                and not item.get("media-type", "").startswith("image")
            }
            chapters = [parts[key] for item in every(book, "itemref") if (key := item.get("idref")) in parts]
            locked = every(package.optional_xml("META-INF/encryption.xml"), "CipherReference")
            if {resolve("", item.get("URI", "")) for item in locked} & set(chapters):
                raise UnreadableFile("The book is locked with copy protection (DRM).")
            present = [chapter for chapter in chapters if chapter in package]
            styles = [part for part in parts.values() if part.endswith(".css") and part in package]
            stylesheets = {posixpath.basename(part).encode(): decode(package.read(part)) for part in styles}
            for done, chapter in enumerate(present, 1):
                page = package.read(chapter)
                blocks += page_blocks(page, omitted, [css for name, css in stylesheets.items() if name in page])
                source.on_page(done, len(present))
        warning = "The book is damaged: some chapters are missing." if present != chapters else ""
        warning = f"{warning} {warning_of(omitted)}".strip()
        return ParsedDocument(media.EPUB, book.findtext(".//{*}title") or "", [ParsedPage(None, blocks, warning)])
