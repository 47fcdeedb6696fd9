"""A ZIP of XML parts, as DOCX, PPTX, OpenDocument and EPUB are."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from rag.parsers.archive import open_zip
from rag.parsers.document import UnreadableFile
from rag.parsers.elements import Element
from rag.parsers.protocol import Source

HEIGHTS = {"superscript": 1, "subscript": -1}
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
)


class Package:
    def __init__(self, source: Source) -> None:
        self.archive = open_zip(source.path, source.limits)
        self.names = {name.replace("\\", "/").lower(): name for name in self.archive.namelist()}

    def close(self) -> None:
        self.archive.close()

    def __contains__(self, part: str) -> bool:
        return part.lower() in self.names

    def read(self, part: str) -> bytes:
        if part not in self:
            raise UnreadableFile("The file is damaged: a part of it is missing.")
        return self.archive.read(self.names[part.lower()])

    def xml(self, part: str) -> Element:
        try:
            return etree.fromstring(self.read(part).lstrip(), _PARSER)
        except etree.XMLSyntaxError as error:
            raise UnreadableFile("The file is damaged: a part of it is not valid XML.") from error

    def stream(self, part: str, *names: str) -> Iterator[Element]:
        """The elements of these names, each forgotten after its turn: a sheet can be far larger than the memory."""
        tags = ["{*}" + name for name in names]
        with self.archive.open(self.names[part.lower()]) as file:
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False, huge_tree=True):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def optional_xml(self, part: str) -> Element:
        """An empty element in place of a part that is missing."""
        return self.xml(part) if part and part in self else etree.Element("missing")

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by id."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], target)
            for link in self.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            if link.get("TargetMode") != "External" and (target := resolve(part, link.get("Target", ""))) in self
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [target for its_kind, target in self.links(part).values() if its_kind == kind]

    def main_part(self, usual: str) -> str:
        return next(iter(self.linked("", "officeDocument")), usual)


def resolve(part: str, address: str) -> str:
    address = unquote(address.partition("#")[0]).replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), address)).lstrip("/")
