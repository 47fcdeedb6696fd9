"""Every connection here goes to a server that the test starts on loopback, and no name is really looked up."""

import gzip
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network

import pytest

from common.errors import Refused
from rag.ingestion import web


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.asked, self.closing = {}, [], threading.Event()

    def serve(self, path, body=b"Hello", status=200, host="site.test", **headers):
        self.pages[path] = (status, {key.replace("_", "-"): value for key, value in headers.items()}, body)
        return f"http://{host}:{self.server_port}{path}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.headers["Host"].partition(":")[0], self.path))
        status, headers, body = self.server.pages[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(OSError):
            while body is None and not self.server.closing.wait(0.02):
                self.wfile.write(b".")
            self.wfile.write(body or b"")

    def log_message(self, *args):
        pass


@pytest.fixture
def names(monkeypatch):
    """What the resolver answers. Each answer is given once, so a second look-up of a name fails."""
    answers = {"site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}

    async def resolve(host):
        if host not in answers:
            raise socket.gaierror
        return [ip_address(address) for address in answers.pop(host)]

    monkeypatch.setattr(web, "resolve", resolve)
    return answers


@pytest.fixture
def site(settings, names):
    settings.ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_connects_to_the_checked_address_under_the_sites_own_name(site):
    with web.fetch(site.serve("/notes.txt")) as file:
        assert (file.name, file.read(), file.size) == ("notes.txt", b"Hello", 5)
    assert site.asked == [("site.test", "/notes.txt")]


def test_a_private_address_is_refused_unless_allowed(site, settings):
    settings.ALLOWED_NETWORKS = []
    with pytest.raises(Refused, match="private address"):
        web.fetch(site.serve("/notes.txt"))
    assert site.asked == []


def test_a_redirect_is_followed_and_checked_again(site, settings, monkeypatch, names):
    address = site.serve("/old", status=302, Location=site.serve("/new.txt", host="other.test"))
    with web.fetch(address) as file:
        assert file.name == "new.txt"

    site.asked.clear()
    names.update({"site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
    verdicts = iter([True, False])
    monkeypatch.setattr(web, "may_reach", lambda address: next(verdicts))
    with pytest.raises(Refused, match=r"other\.test is a private address"):
        web.fetch(address)
    assert site.asked == [("site.test", "/old")]


def test_endless_redirects_end(site, monkeypatch):
    async def resolve(host):
        return [ip_address("127.0.0.1")]

    monkeypatch.setattr(web, "resolve", resolve)
    monkeypatch.setattr(web, "REDIRECTS", 2)
    with pytest.raises(Refused, match="redirects too many times"):
        web.fetch(site.serve("/loop", status=302, Location="/loop"))


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.7.7", "100.64.0.1", "224.0.0.9"],
        *["::1", "::", "fe80::9", "fd00::9", "fec0::9", "ff0e::9", "::ffff:10.1.2.3", "64:ff9b::a01:203", "::a01:203"],
        "2002:a01:203::1",
    ],
)
def test_only_public_addresses_are_judged_reachable(address):
    assert not web.may_reach(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses_are_judged_reachable(address):
    assert web.may_reach(ip_address(address))


@pytest.mark.parametrize(
    ("path", "headers", "name"),
    [
        ("/wiki/Caf%C3%A9", {"Content_Type": "text/html; charset=utf-8"}, "Café.html"),
        ("/", {"Content_Type": "text/html"}, "site.test.html"),
        ("/get?id=1", {"Content_Disposition": 'attachment; filename="../../plan.pdf"'}, "plan.pdf"),
        ("/abs/2305.03393", {"Content_Type": "application/pdf"}, "2305.03393.pdf"),
    ],
)
def test_the_file_is_named_after_the_address_or_as_the_site_says(site, path, headers, name):
    with web.fetch(site.serve(path, **headers)) as file:
        assert file.name == name


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"status": 404}, "404 Not Found"),
        ({"Content_Length": "5000"}, "too large"),
        ({"body": b"x" * 5000}, "too large"),
        ({"body": gzip.compress(b"x" * 5000), "Content_Encoding": "gzip"}, "too large"),
        ({"body": gzip.compress(gzip.compress(b"x")), "Content_Encoding": "gzip, gzip"}, "could not be read"),
        ({"Content_Length": "50"}, "cut short"),
        ({"status": 302, "Location": "ftp://site.test/notes"}, "not a web address"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(site, page, cause):
    with pytest.raises(Refused, match=cause):
        web.fetch(site.serve("/file", **page), max_bytes=1000)


def test_a_site_that_trickles_is_given_up_on(site):
    with pytest.raises(Refused, match="too long"):
        web.fetch(site.serve("/slow", body=None), seconds=0.3)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("ftp://nowhere.test/notes", "not a web address"),
        ("http://", "not a web address"),
        ("http://nowhere.test:99999/", "not a web address"),
        ("http://nowhere.test/\x00", "not a web address"),
        ("http://me:secret@nowhere.test/", "password"),
        ("nowhere.test/notes", "No site with that name"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(names, address, cause):
    with pytest.raises(Refused, match=cause):
        web.fetch(address)


def test_one_private_address_among_a_names_addresses_is_enough_to_refuse_it(site, names, monkeypatch):
    names["site.test"] *= 2
    verdicts = iter([True, False])
    monkeypatch.setattr(web, "may_reach", lambda address: next(verdicts))
    with pytest.raises(Refused, match="private address"):
        web.fetch(site.serve("/notes.txt"))
    assert site.asked == []
