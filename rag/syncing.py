"""Keeps a collection in step with a folder. Documents that came from elsewhere are left alone."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from django.core.files import File

from common.errors import Refused
from rag.documents import add_document, delete_document, replace_document, tidy_name
from rag.files import describe
from rag.ingestion import ingest
from rag.models import Collection, Document

Change = tuple[str, str, str]  # what happened, to which file, and why if it failed


def sync(folder: Path, collection: Collection) -> Iterator[Change]:
    """Raises Refused if part of the folder cannot be listed, since its files would look deleted."""
    files = {tidy_name(path.relative_to(folder).as_posix()): path for path in _files_in(folder)}
    known = {document.name: document for document in collection.documents.filter(synced_from=str(folder))}
    vanished = {document.sha256: document for name, document in known.items() if name not in files}
    for name, path in sorted(files.items()):
        try:
            status = path.stat()
            digest = _digest(path, status.st_size, status.st_mtime_ns)
            if name not in known and (moved := vanished.pop(digest, None)):
                Document.objects.filter(pk=moved.pk).update(name=name)
                yield "renamed", name, ""
            elif name in known or not collection.documents.filter(sha256=digest).exists():
                yield from _bring_in(collection, known.get(name), name, path, digest, str(folder))
        except (OSError, Refused) as error:
            yield "failed", name, getattr(error, "strerror", None) or str(error)
    for document in vanished.values():
        delete_document(document)
        yield "removed", document.name, ""


def _bring_in(
    collection: Collection, known: Document | None, name: str, path: Path, digest: str, origin: str
) -> Iterator[Change]:
    if known and known.sha256 == digest and not known.replacement:
        return
    if known and known.replacement and describe(known.replacement.name or "").sha256 == digest:
        return  # this version has been tried
    with path.open("rb") as file:
        if known:
            document = replace_document(known, name, File(file))
        else:
            document = add_document(collection, name, File(file), synced_from=origin)
    ingest(document.pk)  # unless a worker was quicker
    document.refresh_from_db()
    yield (
        "failed" if document.status == Document.Status.FAILED else "updated" if known else "added",
        name,
        document.error,
    )


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise Refused(f"{error.filename} cannot be listed ({error.strerror}), so nothing was changed.")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


@lru_cache(100_000)  # so that watching reads only the files whose size or time changed
def _digest(path: Path, size: int, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
