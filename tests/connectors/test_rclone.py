"""Against real WebDAV and S3 servers on loopback."""

import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from common.errors import Refused
from companion.connectors.models import Connector, Item
from companion.connectors.syncing import source_of
from tests.connectors.conftest import SECRET, changes, ids, rclone_serving, serving, texts, write


@pytest.fixture
def commands(monkeypatch):
    """Every command line that rclone was run with."""
    seen, run = [], subprocess.run

    def spy(command, **options):
        seen.append([str(word) for word in command])
        return run(command, **options)

    monkeypatch.setattr("companion.connectors.rclone.subprocess.run", spy)
    return seen


def test_a_webdav_folder_is_followed_and_only_changes_are_downloaded(
    webdav, folder, connect, sync, commands, tables_holding
):
    inside = folder / "--dry-run,url=x:y"  # a name, however much it looks like an option
    odd = "sub/-q [é]*?#%20 {a,b}.txt"
    write(inside, {"a.txt": "Alpha.", odd: "Odd.", ".git/c.txt": "Hidden."})
    write(folder, {"outside.txt": "Outside."})
    connector = connect("webdav", **webdav, folder=inside.name)
    assert changes(sync(connector)) == {"added": 2}
    assert texts(connector) == {"a.txt": "Alpha.", odd: "Odd."}
    before = ids(connector)
    write(inside, {"a.txt": "Omega."})
    assert changes(sync(connector)) == {"updated": 1}
    assert ids(connector) == before and texts(connector)["a.txt"] == "Omega."
    assert sum("copyto" in command for command in commands) == 3
    assert "hush" not in str(commands) and tables_holding("hush") == []


def test_an_s3_bucket_is_read_with_its_own_keys_and_never_the_machines(folder, connect, sync, monkeypatch):
    write(folder, {"bucket/notes/a.txt": "Alpha.", "bucket/notes-old/b.txt": "Beta."})
    with rclone_serving("s3", folder, "--auth-key=KEYID,hush-hush") as url:
        place = {"url": url, "bucket": "bucket", "folder": "notes"}
        connector = connect("s3", **place, access_key_id="KEYID", secret_access_key="hush-hush")
        assert changes(sync(connector)) == {"added": 1} and texts(connector) == {"a.txt": "Alpha."}
        assert changes(sync(connector)) == {}
        with pytest.raises(Refused):
            source_of(connector).fetch(Item(key="deleted.txt"), folder.parent / "copy")
        for prefix in ("AWS", "RCLONE_S3"):
            monkeypatch.setenv(f"{prefix}_ACCESS_KEY_ID", "KEYID")
            monkeypatch.setenv(f"{prefix}_SECRET_ACCESS_KEY", "hush-hush")
        assert sync(connect("s3", **place, name="Keyless")).sync.status == "failed"


def test_the_test_button_says_what_it_found_or_what_to_fix(webdav, folder, connect, pages):
    write(folder, {"a.txt": "Alpha.", "sub/b.txt": "Beta."})

    def result(name, **fields):
        return pages.post(f"/manage/connectors/{connect('webdav', name=name, **webdav | fields).pk}/test").text

    assert "2 files and folders: a.txt, sub/" in result("Right")
    assert "did not accept the credentials" in result("Wrong password", password="other")
    assert "no such folder" in result("Wrong folder", folder="missing")


def test_a_file_that_outgrew_its_listing_is_not_downloaded_whole(webdav, folder, connect, settings):
    settings.LIBRARY_MAX_FILE_MB = 1
    write(folder, {"big.txt": b"x" * 3 * 2**20})
    with pytest.raises(Refused, match="larger than the library allows"):
        source_of(connect("webdav", **webdav)).fetch(Item(key="big.txt"), folder.parent / "copy")


def _listing(*paths):
    entries = "".join(
        f"<response><href>{path}</href><propstat><prop><getcontentlength>6</getcontentlength>"
        f"<resourcetype>{'<collection/>' * path.endswith('/')}</resourcetype></prop>"
        "<status>HTTP/1.1 200 OK</status></propstat></response>"
        for path in paths
    )
    return f'<multistatus xmlns="DAV:">{entries}</multistatus>'


@pytest.mark.parametrize(
    "answers",
    [
        {"/": (207, _listing("/", "/a.txt", "/b.txt")[:-100])},
        {"/": (207, _listing("/", "/a.txt", "/sub/")), "/sub/": (400, f"Bad password {SECRET}")},
        {"/": (207, _listing("/", "/a.txt", "/sub/")), "/sub/": (404, "")},
    ],
    ids=["cut short", "a folder fails", "a folder is missing"],
)
def test_a_partial_listing_is_a_failure_that_does_not_quote_the_server(answers, connect, sync):
    class Faulty(BaseHTTPRequestHandler):
        def do_PROPFIND(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = answers[self.path]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Faulty)) as port:
        report = sync(connect("webdav", url=f"http://127.0.0.1:{port}"))
    assert report.sync.status == "failed" and not report.sync.listed
    assert "hush" not in report.sync.error and "ended with status" not in report.sync.error


def test_a_refreshed_token_is_sealed_and_used_next_time_even_if_the_listing_fails(
    connect, sync, tmp_path, monkeypatch, tables_holding
):
    # In place of rclone, which would go to Dropbox: it renews the token in its file, as rclone does.
    program = tmp_path / "rclone"
    program.write_text(
        f"#!{sys.executable}\n"
        "import pathlib, sys\n"
        "config = pathlib.Path(sys.argv[2].removeprefix('--config='))\n"
        "config.write_text(config.read_text().replace('hush', 'hush+'))\n"
        "sys.exit(1)\n"
    )
    program.chmod(0o700)
    monkeypatch.setattr("companion.running.local.programs.rclone", lambda: program)
    connector = connect("dropbox", token='Paste this ---> {"access_token": "hush%"} <---End paste')
    sync(connector)
    sync(connector)
    assert json.loads(Connector.objects.get().secrets()["token"]) == {"access_token": "hush++%"}
    assert tables_holding("hush") == []
