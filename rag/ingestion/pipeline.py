"""From a stored file to searchable passages, in two stages.

The first reads the file, cuts it, and saves all its passages in one transaction, after which keywords find them. The
second embeds them, and saves their vectors as it goes. `Document.vectors_due` says where a new run has to carry on.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import PurePath

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from common import jobs
from common.database import release_connection
from common.jobs import JobFailed, JobPostponed
from common.leases import Lease
from inference.errors import ModelError
from rag import changes, files
from rag.chunking import Chunker, chunker
from rag.documents import LONGEST_NAME, find_twin, twin_message
from rag.ingestion.embedding import embed_passages, reuse_vectors, save_vectors
from rag.models import HEADING_JOINT, READER_VERSION, Document, Page, Passage
from rag.parsers import ParsedDocument, UnreadableFile, read_file
from rag.retrieval import segments
from search.keywords import pack_keywords

REPORT_SECONDS = 0.5
POLL_SECONDS = 0.3
EMBEDDED_BEFORE_SAVING = 64  # so few passages take about three seconds, and are saved with their vectors
EMBEDDED_AT_A_TIME = 32

ShouldPause = Callable[[Document], bool]


def ingest(document_id: int, *, until_searchable: bool = False) -> None:
    """Do the work now, in this process, if the document is waiting for it.

    With `until_searchable`, a long document's vectors are left to a worker.
    """
    postponed = Document.objects.filter(pk=document_id, status=Document.Status.QUEUED, heartbeat_at__gt=Now())
    if postponed.exists():
        release_connection()
        time.sleep(POLL_SECONDS)  # callers that need the document ask again at once
        return
    jobs.run(Document, document_id, partial(_ingest, should_pause=lambda _document: until_searchable))


def ingest_in_turn(document_id: int) -> None:
    """For a worker. Embedding gives way to any document that cannot be searched yet."""
    jobs.run(Document, document_id, partial(_ingest, should_pause=_another_waits_to_be_read))


def rechunk(document: Document, chunker_name: str) -> None:
    """Replace a ready document's passages with another chunker's, here and now. Raises UnreadableFile, ModelError."""
    parsed = _read(document.file.name, document.name)
    passages = _cut(document, parsed, chunker(chunker_name))
    reuse_vectors(passages, document.pk)
    embed_passages(_without_vectors(passages))
    with transaction.atomic():
        Document.objects.filter(pk=document.pk).update(passage_count=len(passages))
        _write(document, parsed, passages)


def _ingest(document: Document, lease: Lease, should_pause: ShouldPause) -> None:
    document.announce()
    first_step = _embed_next if document.vectors_due else _read_and_save
    vectors_due = first_step(document, lease)
    while vectors_due:
        if should_pause(document):
            _go_to_back_of_queue(document, lease)
            return
        document.announce()
        vectors_due = _embed_next(document, lease)


def _another_waits_to_be_read(document: Document) -> bool:
    return jobs.due(Document).filter(Q(indexed_at=None) | ~Q(replacement="")).exists()


def _go_to_back_of_queue(document: Document, lease: Lease) -> None:
    lease.save(status=Document.Status.QUEUED, claim=None, attempts=0)
    jobs.enqueue(document)


def _read_and_save(document: Document, lease: Lease) -> int:
    """Returns how many passages still lack a vector."""
    try:
        cut = chunker()
    except ImportError as error:
        raise JobFailed(f"The chunker could not be loaded: {error}") from error
    file = document.replacement or document.file
    name = document.replacement_name or document.name
    try:
        parsed = _read(file.name, name, _ReadingProgress(document, lease).report)
    except UnreadableFile as error:
        raise JobFailed(str(error)) from error
    passages = _cut(document, parsed, cut)
    with suppress(ModelError):  # the second stage tries again, and tells the user
        _embed_if_quick(document, passages)
    return _save(document, parsed, passages, lease)


def _read(stored: str | None, name: str, on_page: Callable[[int, int], None] | None = None) -> ParsedDocument:
    release_connection()
    with files.on_disk(stored) as path:
        return read_file(
            path,
            name,
            parsers=settings.LIBRARY_PARSERS,
            tesseract=import_string(settings.TESSERACT),
            on_page=on_page,
            limits=files.limits(),
            ocr_languages=settings.LIBRARY_OCR_LANGUAGES,
        )


def _cut(document: Document, parsed: ParsedDocument, cut: Chunker) -> list[Passage]:
    title = parsed.title[:200] or _title_from(document.replacement_name or document.name)
    texts = {id(page): page.text for page in parsed.pages}
    passages = []
    for position, chunk in enumerate(cut(parsed)):
        passage = Passage(
            document_id=document.pk,
            collection_id=document.collection_id,
            position=position,
            page=chunk.page.number,
            start=chunk.start,
            text=texts[id(chunk.page)][chunk.start : chunk.end],
            heading=HEADING_JOINT.join(dict.fromkeys(filter(None, [title, *chunk.headings]))),
            table_header=chunk.table_header,
        )
        passage.keywords = pack_keywords(f"{passage.heading}\n{passage.table_header}\n{passage.text}")
        passages.append(passage)
    return passages


def _title_from(name: str) -> str:
    """The words of a file's name, unless it is only a number or a code."""
    title = PurePath(name).stem.replace("_", " ")[:200]
    return title if sum(map(str.isalpha, title)) > max(len(title) / 2, 2) else ""


def _without_vectors(passages: list[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage.space_id is None]


def _embed_if_quick(document: Document, passages: list[Passage]) -> None:
    if document.indexed_at:
        reuse_vectors(passages, document.pk)
    new = _without_vectors(passages)
    if len(new) <= EMBEDDED_BEFORE_SAVING:
        is_attachment = document.collection_id is None
        embed_passages(new, background=not is_attachment)


def _save(document: Document, parsed: ParsedDocument, passages: list[Passage], lease: Lease) -> int:
    """Returns how many passages still lack a vector."""
    vectors_due = len(_without_vectors(passages))
    document.pages_total = len(parsed.pages)
    document.passage_count = len(passages)
    with transaction.atomic():
        lease.save(
            title=parsed.title[:LONGEST_NAME],
            media_type=parsed.media_type,
            key_terms=list(parsed.key_terms),
            pages_total=document.pages_total,
            passage_count=document.passage_count,
            indexed_at=Now(),
            reader_version=READER_VERSION,
            **_replaced_fields(document),
        )
        with _recording_progress(document, lease, vectors_due):
            if document.replacement:
                files.discard(document.file.name)
            _write(document, parsed, passages)
    return vectors_due


def _embed_next(document: Document, lease: Lease) -> int:
    """Returns how many passages still lack a vector."""
    due = document.passages.filter(space=None).order_by("position")
    batch = list(due[:EMBEDDED_AT_A_TIME])
    try:
        embed_passages(batch)
    except ModelError as error:
        if error.permanent:
            raise JobFailed(str(error)) from error
        raise JobPostponed(str(error)) from error
    vectors_due = due.count() - len(batch)
    with _recording_progress(document, lease, vectors_due):
        save_vectors(batch)
    return vectors_due


@contextmanager
def _recording_progress(document: Document, lease: Lease, vectors_due: int) -> Iterator[None]:
    """A transaction that commits only while this run holds the job. With no vector due, the document is ready."""
    if not vectors_due:
        with lease.finishing(vectors_due=0, pages_done=document.pages_total):
            yield
        return
    # A page counts as half done when it is read, and as done when it is embedded.
    share_done = 1 - vectors_due / document.passage_count / 2
    with transaction.atomic():
        lease.advance(vectors_due=vectors_due, pages_done=int(share_done * document.pages_total), error="")
        yield


def _write(document: Document, parsed: ParsedDocument, passages: list[Passage]) -> None:
    touched = []
    if document.indexed_at:
        changes.notify(document)
        touched = list(document.passages.values_list("pk", flat=True))
        document.passages.all().delete()
        document.pages.all().delete()
    pages = [
        Page(document=document, position=position, number=page.number, text=page.text, warning=page.warning)
        for position, page in enumerate(parsed.pages)
    ]
    Page.objects.bulk_create(pages, batch_size=200)
    Passage.objects.bulk_create(passages, batch_size=200)
    segments.unpack([*touched, *(passage.pk for passage in passages)])


def _replaced_fields(document: Document) -> dict[str, object]:
    if not document.replacement.name:
        return {}
    stored = files.describe(document.replacement.name)
    if twin := find_twin(document, stored.sha256):
        raise JobFailed(twin_message(twin))
    return {
        "name": document.replacement_name,
        "file": stored.name,
        "sha256": stored.sha256,
        "size": stored.size,
        "replaced_at": Now(),
        "replacement": "",
        "replacement_name": "",
        "replacement_size": 0,
    }


class _ReadingProgress:
    def __init__(self, document: Document, lease: Lease) -> None:
        self._document = document
        self._lease = lease
        self._reported_at = time.monotonic()

    def report(self, pages_read: int, pages_total: int) -> None:
        if time.monotonic() - self._reported_at < REPORT_SECONDS:
            return
        self._lease.save(pages_done=min(pages_read, pages_total) // 2, pages_total=pages_total)
        self._document.announce()
        release_connection()
        self._reported_at = time.monotonic()
