"""A sync lists the source, brings in what changed, and only then removes what has gone.

It works in short turns, and its items hold its progress. So it gives way to people's uploads, which share its
workers, and goes on where it was if its worker is killed.
"""

import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from common import jobs
from common.errors import Refused
from common.jobs import UNFINISHED, JobFailed, JobPostponed
from common.leases import Lease
from companion.connectors.models import Connector, Item, Sync
from companion.connectors.postgresql import QuerySource
from companion.connectors.rclone import RcloneSource
from companion.connectors.sources import Entry, Source
from rag import files
from rag.access import shared_collections
from rag.documents import delete_document, tidy_name
from rag.ingestion.pipeline import ingest
from rag.ingestion.syncing import SourceFile, bring_in, digest_of, rename
from rag.models import Document
from rag.parsers import UnreadableFile

ORIGIN = "connector"  # in Document.synced_from, where a folder's path would be
TURN_SECONDS = 15
MANY = 10  # to remove this many documents, if they are most of a connector's, takes an admin's word


def source_of(connector: Connector) -> Source:
    if connector.kind == Connector.Kind.POSTGRESQL:
        return QuerySource(connector)
    return RcloneSource(connector)


def take_turn(sync_id: int) -> bool:
    """Work on the sync for a while, if it is waiting. Returns whether it needs another turn."""
    finished = True

    def work(sync: Sync, lease: Lease) -> None:
        nonlocal finished
        try:
            finished = _Turn(sync, lease).run()
        except Refused as refusal:
            raise JobFailed(str(refusal)) from None
        if not finished:
            raise JobPostponed

    jobs.run(Sync, sync_id, work)
    return not finished


class _Turn:
    def __init__(self, sync: Sync, lease: Lease) -> None:
        self._sync = sync
        self._lease = lease
        self._connector = sync.connector
        self._items = sync.connector.items
        self._deadline = time.monotonic() + TURN_SECONDS

    def run(self) -> bool:
        """Returns whether the sync is finished."""
        if not shared_collections().filter(pk=self._connector.collection_id).exists():
            raise Refused(_("A connector can fill only a shared collection."))
        if self._workers_are_taken():
            return False
        source = source_of(self._connector)
        if not self._sync.listed:
            self._compare(source.listing())
        # Files that have a document go first, so that a new file is compared with what they hold now.
        pending = self._items.filter(state=Item.State.PENDING).order_by(F("document").asc(nulls_last=True), "pk")
        for item_id in pending.values_list("pk", flat=True):
            if item := pending.filter(pk=item_id).first():  # read only now, since one item may change another
                self._take(item, source)
            if self._must_give_way():
                return False
        for item in self._removable().select_related("document"):
            self._remove(item)
            if self._must_give_way():
                return False
        with self._lease.finishing():
            return True

    def _must_give_way(self) -> bool:
        return time.monotonic() > self._deadline or self._workers_are_taken()

    def _workers_are_taken(self) -> bool:
        """All connectors together keep one worker busy, and leave the others to people's uploads."""
        if Sync.objects.filter(status=Sync.Status.PROCESSING).exclude(pk=self._sync.pk).exists():
            return True
        unread = Document.objects.filter(synced_from=ORIGIN, status__in=UNFINISHED)
        # Those that are only read afresh wait behind everything else, and so are in nobody's way.
        return unread.exclude(indexed_at__isnull=False, replacement="").exists()

    def _compare(self, entries: list[Entry]) -> None:
        """Write the listing into the items, all at once or not at all."""
        copies = Counter(entry.key for entry in entries)
        with transaction.atomic():
            self._lease.advance(listed=True)
            known = {item.key: item for item in self._items.all()}
            self._items.update(state=Item.State.UNCHANGED, error="")
            changed = []
            for entry in {entry.key: entry for entry in entries}.values():
                old = known.pop(entry.key, None)
                item = self._listed(entry, old)
                if copies[entry.key] > 1:  # as Google Drive allows
                    item.state = Item.State.REFUSED
                    item.error = _("Several files have this name. Rename all but one.")
                elif old and _is_in_step(old, item):
                    continue
                changed.append(item)
            self._items.filter(pk__in=[item.pk for item in changed if item.pk]).delete()
            Item.objects.bulk_create(changed, batch_size=500)
            self._items.filter(pk__in=[item.pk for item in known.values()]).update(state=Item.State.GONE, text="")
            self._items.filter(state=Item.State.GONE, document=None).delete()
            self._lease.save()  # a long listing takes a while to write, and the sweep must not take us for dead

    def _listed(self, entry: Entry, old: Item | None) -> Item:
        item = Item(connector=self._connector, **asdict(entry))
        item.name = tidy_name(entry.name)
        if old:
            item.pk = old.pk
            item.document_id = old.document_id
            item.sha256 = old.sha256 if old.version == entry.version else ""
        return item

    def _take(self, item: Item, source: Source) -> None:
        with TemporaryDirectory(prefix="companion-sync-") as folder:
            try:
                file = self._download(item, source, Path(folder, "content"))
            except UnreadableFile as error:
                self._refuse(item, error)
                return
            except Refused as error:
                source.test()  # if the whole source is away, the sync fails once, and not for each of its files
                self._refuse(item, error)
                return
            self._lease.save()
            try:
                with transaction.atomic():
                    self._place(item, file)
                    self._lease.advance()
            except Refused as error:
                self._refuse(item, error)
                return
        if item.document_id:
            ingest(item.document_id)  # here and now, unless another worker was quicker

    def _download(self, item: Item, source: Source, path: Path) -> SourceFile | None:
        """None if the collection has these bytes already, as it does for the second of two equal files."""
        if item.sha256 and self._twin(item.sha256):
            return None
        files.limits().check_size(item.size)
        source.fetch(item, path)
        return SourceFile(item.name, path, digest_of(path))

    def _place(self, item: Item, file: SourceFile | None) -> None:
        item.sha256 = file.sha256 if file else item.sha256
        twin = self._twin(item.sha256)
        if twin and twin != item.document:
            self._take_over(item, twin)
        elif file:
            item.state, item.document = bring_in(file, item.document, self._connector.collection, ORIGIN)
        elif twin:
            item.state = rename(twin, item.name)
        item.text = ""
        item.save()

    def _take_over(self, item: Item, twin: Document) -> None:
        """The file's bytes are another document's. Either that file has moved here, or this one is a copy of it."""
        holder = Item.objects.filter(document=twin).first()
        has_left = (
            holder
            and holder.connector_id == item.connector_id
            and holder.state in (Item.State.GONE, Item.State.PENDING)
        )
        is_orphan = not holder and twin.synced_from == ORIGIN  # as a removed connector leaves them
        former = item.document
        self._items.filter(pk=item.pk).update(document=None)
        if has_left:
            # In exchange it gets this file's document, which is right if the two files swapped names.
            self._items.filter(document=twin).update(document=former, sha256="")
        elif former:
            delete_document(former)
        if has_left or is_orphan:
            item.state = rename(twin, item.name)
            item.document = twin
        else:
            item.state = Item.State.UPDATED if former else Item.State.UNCHANGED
            item.document = None

    def _twin(self, sha256: str) -> Document | None:
        return Document.objects.filter(collection=self._connector.collection_id, sha256=sha256).first()

    def _refuse(self, item: Item, cause: Exception) -> None:
        """Its document stays as it was, and the next sync tries again."""
        with transaction.atomic():
            self._lease.save()
            self._items.filter(pk=item.pk).update(state=Item.State.REFUSED, error=str(cause), sha256="", text="")

    def _removable(self) -> QuerySet[Item]:
        gone = self._items.filter(state=Item.State.GONE)
        gone.filter(document=None).delete()
        if self._sync.may_remove_all:
            return gone
        # A disk that is not mounted, or a share that was withdrawn, lists without an error as if it had been emptied.
        staying = self._items.exclude(state=Item.State.GONE).count()
        if not staying or gone.count() >= max(MANY, staying + 1):
            return gone.none()
        # A new file that could not be fetched may be one of these, under another name.
        unfetched = self._items.filter(state=Item.State.REFUSED, document=None)
        return gone.exclude(size__in=unfetched.values("size"))

    def _remove(self, item: Item) -> None:
        with transaction.atomic():
            self._lease.advance(removed=F("removed") + 1)
            if item.document:
                delete_document(item.document)
            item.delete()


def _is_in_step(old: Item, listed: Item) -> bool:
    """Whether the version that is listed now has been brought in, and still has its document."""
    if old.state == Item.State.PENDING or old.name != listed.name:
        return False
    return bool(listed.sha256 and old.document_id)
