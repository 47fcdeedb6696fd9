"""What a sync makes of a listing, whichever service gave it."""

import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from common import jobs
from common.errors import Refused
from companion.connectors import syncing
from companion.connectors.models import Connector, Sync
from companion.connectors.scheduling import start_due_syncs, start_sync
from companion.connectors.sources import Entry
from rag.documents import add_document
from rag.models import Document
from rag.parsers import Block, ParsedDocument, ParsedPage, UnreadableFile
from tests.connectors.conftest import changes, ids, texts, write


class Killed(BaseException):
    pass


class Disk:
    """A source that reads a local folder, and fails where it is told to."""

    def __init__(self, folder):
        self.folder, self.fetched, self.faults = folder, [], {}

    def test(self):
        self._fail("test")

    def listing(self):
        self._fail("listing")
        files = {path.name: path.stat() for path in sorted(self.folder.iterdir())}
        return [Entry(name, name, file.st_size, f"{file.st_ino} {file.st_mtime}") for name, file in files.items()]

    def fetch(self, item, target):
        self._fail(item.key)
        self.fetched.append(item.key)
        shutil.copy(self.folder / item.key, target)

    def _fail(self, step):
        if step in self.faults:
            raise self.faults[step]


@pytest.fixture(autouse=True)
def disk(folder, monkeypatch):
    source = Disk(folder)
    monkeypatch.setattr(syncing, "source_of", lambda connector: source)
    # Starting the parser's process for each file would take most of these tests' time.
    monkeypatch.setattr("rag.ingestion.pipeline.read_file", _read_as_text)
    return source


def _read_as_text(path, name, **options):
    if path.read_bytes().startswith(b"%PDF"):
        raise UnreadableFile("The file is damaged.")
    return ParsedDocument("text/plain", pages=[ParsedPage(None, [Block("paragraph", path.read_text())])])


@pytest.fixture
def connector(connect, folder, sync, disk):
    write(folder, {"a.txt": "Alpha.", "b.txt": "Beta."})
    made = connect("webdav", url="http://127.0.0.1:9")
    assert changes(sync(made)) == {"added": 2}
    disk.fetched.clear()
    return made


def test_a_renamed_file_keeps_its_document_and_other_documents_are_left_alone(connector, folder, sync, disk):
    by_hand = add_document(connector.collection, "mine.txt", b"Mine.")
    before = ids(connector)
    (folder / "a.txt").rename(folder / "z.txt")
    (folder / "b.txt").unlink()
    assert changes(sync(connector)) == {"renamed": 1, "removed": 1}
    assert ids(connector) == {"z.txt": before["a.txt"], "mine.txt": by_hand.pk}
    assert changes(sync(connector)) == {} and disk.fetched == ["z.txt"]


def test_files_that_swap_or_overwrite_each_other_keep_their_documents(connector, folder, sync):
    before = ids(connector)
    for old, new in ("at", "ba", "tb"):
        (folder / f"{old}.txt").rename(folder / f"{new}.txt")
    assert changes(sync(connector)) == {"renamed": 2}
    assert ids(connector) == {"a.txt": before["b.txt"], "b.txt": before["a.txt"]}
    (folder / "a.txt").replace(folder / "b.txt")
    assert changes(sync(connector)) == {"renamed": 1, "removed": 1}
    assert ids(connector) == {"b.txt": before["b.txt"]}


def test_a_copy_is_downloaded_once_and_inherits_the_document(connector, folder, sync, disk):
    before = ids(connector)
    write(folder, {"copy.txt": "Alpha."})
    assert changes(sync(connector)) == {} and ids(connector) == before
    (folder / "a.txt").unlink()
    assert changes(sync(connector)) == {"renamed": 1}
    assert ids(connector)["copy.txt"] == before["a.txt"] and disk.fetched == ["copy.txt"]
    write(folder, {"b.txt": "Alpha."})
    sync(connector)
    assert texts(connector) == {"copy.txt": "Alpha."}


def test_a_document_deleted_by_hand_comes_back(connector, sync):
    Document.objects.filter(name="a.txt").delete()
    assert changes(sync(connector)) == {"added": 1}


def test_bad_files_are_refused_by_name_and_the_rest_goes_on(connector, folder, sync, disk, settings, pages):
    settings.LIBRARY_MAX_FILE_MB = 1
    write(folder, {"a.txt": "%PDF", "big.txt": "x" * 2**21, "locked.txt": "Locked.", "z.txt": "Zeta."})
    disk.faults["locked.txt"] = Refused("This account may not read it.")
    report = sync(connector)
    assert changes(report) == {"added": 1, "failed": 3}
    assert report.problems == [
        ("a.txt", "The file is damaged."),
        ("big.txt", "The file is too large: the limit is 1 MB."),
        ("locked.txt", "This account may not read it."),
    ]
    assert texts(connector) == {"a.txt": "Alpha.", "b.txt": "Beta.", "z.txt": "Zeta."}
    assert "big.txt" in pages.get("/manage/connectors").text
    disk.faults.clear()
    assert changes(sync(connector)) == {"added": 1, "failed": 2}
    assert disk.fetched == ["a.txt", "z.txt", "locked.txt"]


@pytest.mark.parametrize("steps", [["listing"], ["new.txt", "test"]])
def test_a_source_that_goes_away_deletes_nothing(connector, folder, sync, disk, steps):
    (folder / "a.txt").unlink()
    write(folder, {"new.txt": "Something new."})
    disk.faults = dict.fromkeys(steps, Refused("Away."))
    assert sync(connector).sync.error == "Away." and set(texts(connector)) == {"a.txt", "b.txt"}


def test_a_renamed_file_that_cannot_be_fetched_yet_keeps_its_document(connector, folder, sync, disk):
    (folder / "a.txt").rename(folder / "z.txt")
    disk.faults["z.txt"] = Refused("Busy.")
    assert changes(sync(connector)) == {"failed": 1, "gone": 1}
    disk.faults.clear()
    assert changes(sync(connector)) == {"renamed": 1}


def test_a_listing_that_is_suddenly_empty_deletes_nothing_until_an_admin_says_so(connector, folder, sync, disk, pages):
    disk.folder = folder.parent / "unmounted"
    disk.folder.mkdir()
    assert changes(sync(connector)) == {"gone": 2} and len(texts(connector)) == 2
    assert "Sync and remove" in pages.get("/manage/connectors").text
    empty, disk.folder = disk.folder, folder
    assert changes(sync(connector, remove_all=1)) == {} and disk.fetched == []
    disk.folder = empty
    assert changes(sync(connector, remove_all=1)) == {"removed": 2} and texts(connector) == {}


def test_so_does_one_that_has_lost_most_of_its_files(connector, folder, sync):
    write(folder, {f"{number}.txt": f"Note {number}." for number in range(syncing.MANY)})
    sync(connector)
    for path in folder.glob("[0-9]*"):
        path.unlink()
    assert changes(sync(connector)) == {"gone": syncing.MANY}


def test_a_sync_goes_on_where_its_worker_was_killed(connector, folder, disk, work_off):
    write(folder, {"c.txt": "Gamma.", "d.txt": "Delta."})
    disk.faults["d.txt"] = Killed()
    start_sync(connector)
    with pytest.raises(Killed):
        work_off()
    disk.faults = {"listing": Refused("It has been listed already.")}
    Sync.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    jobs.sweep()
    work_off()
    assert Sync.objects.get().status == "ready" and len(texts(connector)) == 4
    assert disk.fetched == ["c.txt", "d.txt"]


def test_a_sync_leaves_at_most_one_document_in_the_way_of_uploads(connector, folder, monkeypatch):
    write(folder, {"c.txt": "Gamma.", "d.txt": "Delta."})
    monkeypatch.setattr(syncing, "ingest", lambda document_id: None)  # as when another worker takes it
    start_sync(connector)
    assert syncing.take_turn(connector.sync.pk) and syncing.take_turn(connector.sync.pk)
    assert Document.objects.filter(status="queued").count() == 1


def test_a_sync_hands_its_worker_back_and_can_be_stopped(connector, folder, monkeypatch, pages):
    write(folder, {"c.txt": "Gamma.", "d.txt": "Delta."})
    monkeypatch.setattr(syncing, "TURN_SECONDS", -1)
    start_sync(connector)
    assert syncing.take_turn(connector.sync.pk)
    assert "3 of 4 done" in pages.get(f"/manage/connectors/{connector.pk}/sync").text
    pages.post(f"/manage/connectors/{connector.pk}/sync", {"stop": 1})
    assert not syncing.take_turn(connector.sync.pk) and len(texts(connector)) == 3


@pytest.mark.parametrize(("every_minutes", "status"), [(15, "queued"), (60, "ready"), (0, "ready")])
def test_a_sync_starts_when_it_is_due(connector, every_minutes, status):
    Connector.objects.update(every_minutes=every_minutes)
    Sync.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=20))
    start_due_syncs()
    assert Sync.objects.get().status == status


def test_a_removed_connector_leaves_its_documents_for_the_next_or_takes_them_along(connector, connect, sync, pages):
    before = ids(connector)
    pages.post(f"/manage/connectors/{connector.pk}/remove")
    successor = connect("webdav", url="http://127.0.0.1:9", collection=connector.collection_id)
    assert changes(sync(successor)) == {} and ids(successor) == before
    pages.post(f"/manage/connectors/{successor.pk}/remove", {"with_documents": "on"})
    assert not Document.objects.exists() and not Connector.objects.exists()


def test_two_files_of_one_name_are_refused_and_their_document_stays(connector, folder, sync, disk):
    write(folder, {"a.txt": "Another alpha."})
    listed = disk.listing()
    disk.listing = lambda: [*listed, listed[0]]
    assert sync(connector).problems == [("a.txt", "Several files have this name. Rename all but one.")]
    assert texts(connector)["a.txt"] == "Alpha."
