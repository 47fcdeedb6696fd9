"""How much a file may hold and cost."""

from dataclasses import dataclass

from rag.parsers.document import UnreadableFile

MB = 1024 * 1024


def describe_size(size: int) -> str:
    return f"{size / MB:,.0f} MB" if size >= MB else f"{size:,} bytes"


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 200 * MB
    pages: int = 5000
    unpacked_bytes: int = 1024 * MB
    archive_files: int = 20_000
    memory_bytes: int = 2048 * MB
    seconds: float = 4 * 3600  # in all: a scanned book takes seconds a page
    stalled_seconds: float = 300  # without finishing a page

    def check_size(self, size: int) -> None:
        if size > self.file_bytes:
            raise UnreadableFile(f"The file is too large: the limit is {describe_size(self.file_bytes)}.")

    def check_pages(self, count: int) -> None:
        if count > self.pages:
            raise UnreadableFile(f"The file has too many pages: {count:,}, and the limit is {self.pages:,}.")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            limit = describe_size(self.unpacked_bytes)
            raise UnreadableFile(f"The file is too large when unpacked: the limit is {limit}.")
