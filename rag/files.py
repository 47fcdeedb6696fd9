"""The uploaded files, on disk or in S3."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import Refused
from rag.models import stored_name
from rag.parsers import Limits, UnreadableFile

Content = bytes | IO[bytes] | File


@dataclass(frozen=True)
class StoredFile:
    name: str
    sha256: str
    size: int


def limits() -> Limits:
    return Limits(file_bytes=settings.LIBRARY_MAX_FILE_MB * 2**20, pages=settings.LIBRARY_MAX_PAGES)


def as_file(content: Content) -> File:
    if isinstance(content, File):
        return content
    return File(BytesIO(content) if isinstance(content, bytes) else content)


@contextmanager
def storing(content: Content) -> Iterator[StoredFile]:
    """Write the content to disk, and take it away again if the block fails."""
    file, name = as_file(content), stored_name()
    try:
        limits().check_size(file.size)
    except UnreadableFile as error:
        raise Refused(str(error)) from error
    try:
        try:
            default_storage.save(name, file)
        except OSError as error:
            raise Refused(_("The file could not be stored: %(cause)s.") % {"cause": error.strerror}) from error
        yield describe(name)
    except BaseException:
        default_storage.delete(name)
        raise


def describe(name: str) -> StoredFile:
    with on_disk(name) as path, path.open("rb") as file:
        return StoredFile(name, hashlib.file_digest(file, "sha256").hexdigest(), path.stat().st_size)


@contextmanager
def on_disk(name: str | None) -> Iterator[Path]:
    """A stored file as a local one: itself, or a copy from S3 that lasts as long as the block."""
    assert name
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with NamedTemporaryFile() as copy, default_storage.open(name) as stored:
        copy.writelines(stored.chunks())
        copy.flush()
        yield Path(copy.name)


def discard(name: str | None) -> None:
    """Delete a stored file once the transaction commits."""
    if name:
        transaction.on_commit(lambda: default_storage.delete(name), robust=True)
