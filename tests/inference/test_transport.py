"""The way to a model server: TLS, proxies, addresses, and what is said when it fails. Every server is on loopback."""

import ipaddress
import select
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from inference import transport
from inference.certificates import trusting_context
from inference.chat import ChatMessage, ChatRequest, Finished, Text
from inference.errors import HubUnreachable, ModelError
from inference.hub import Hub, HubFile
from inference.ollama import OllamaChat
from inference.openai import OpenAIChat
from inference.transport import Endpoint
from tests.mock_hub import MockHub
from tests.mock_provider import MockProvider, chunk
from tests.servers import free_port

FAR = "models.invalid"  # a name that only the proxies below are asked for


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def certificate(tmp_path):
    """A file with a self-signed certificate and its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now = datetime.now(UTC)
    hosts = x509.SubjectAlternativeName([x509.DNSName(FAR), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(signed.public_bytes(pem) + private)
    return tmp_path / "server.pem"


@pytest.fixture
def trust(certificate, monkeypatch):
    def trust():
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        transport._tls_context.cache_clear()

    yield trust
    transport._tls_context.cache_clear()


def over_tls(server, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    return server


@contextmanager
def one_connection(handle):
    """Yields an address. `handle(connection, request)` is called for the first request there."""

    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            handle(connection, connection.recv(65536))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def sending(answer):
    def handle(connection, _request):
        connection.sendall(answer)
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(65536):
            pass

    return one_connection(handle)


def test_a_certificate_is_trusted_only_once_its_authority_is_named(certificate, trust):
    with over_tls(MockProvider(lambda *_: {"ok": 1}), certificate) as server:
        with pytest.raises(ModelError, match="SSL_CERT_FILE") as raised:
            Endpoint(server.url).json("/models", timeout=30)
        assert raised.value.permanent
        trust()
        assert Endpoint(server.url).json("/models", timeout=30) == {"ok": 1}


def test_the_hubs_untrusted_certificate_is_named_as_the_cause(certificate, trust, monkeypatch, tmp_path):
    with over_tls(MockHub(), certificate) as server:
        server.models["maker/model"] = {"config.json": b"{}"}
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        with pytest.raises(HubUnreachable, match="certificate that is not trusted"):
            Hub().list_files("maker/model")
        with pytest.raises(HubUnreachable, match="certificate that is not trusted"):
            Hub().download("maker/model", [HubFile("config.json", 2, "digest")], tmp_path)
        trust()
        assert Hub().list_files("maker/model")


def test_a_python_without_authorities_gets_mozillas_unless_a_file_is_named(certificate, trust, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    no_paths = ssl.get_default_verify_paths()._replace(cafile=None, capath=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: no_paths)
    monkeypatch.setattr(ssl, "create_default_context", lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    assert trusting_context().get_ca_certs()
    trust()
    assert not trusting_context().get_ca_certs()


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("begun", [False, True])
def test_cancelling_ends_a_silent_read_while_the_server_still_hangs(certificate, trust, tls, begun):
    waiting, released = threading.Event(), threading.Event()
    request = ChatRequest([ChatMessage("user", "Hi")])

    def hang():
        waiting.set()
        released.wait()
        return {}

    def begin_and_hang():
        yield chunk(content="So")
        released.wait()

    def read():
        for event in OpenAIChat(server.url, "m").stream(request):
            waiting.set()
            last = event
        return last

    trust()
    server = MockProvider(lambda *_: begin_and_hang() if begun else hang())
    with over_tls(server, certificate) if tls else server, ThreadPoolExecutor(1) as pool:
        try:
            ending = pool.submit(read)
            assert waiting.wait(20)
            request.cancellation.cancel()
            assert ending.result(20) == Finished("cancelled")
        finally:
            released.set()


def test_a_proxy_gets_its_password_and_is_not_used_for_this_machine(monkeypatch):
    with MockProvider(lambda path, _: {"proxied": path}) as proxy, MockProvider(lambda *_: {}) as local:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//ana:p%40ss@"))
        assert Endpoint(f"http://{FAR}/v1").json("/models", timeout=30) == {"proxied": f"http://{FAR}/v1/models"}
        assert proxy.headers[0]["Proxy-Authorization"] == "Basic YW5hOnBAc3M="
        assert Endpoint(local.url).json("/models", timeout=30) == {}


def test_a_host_in_no_proxy_is_reached_directly(monkeypatch):
    monkeypatch.setattr(transport, "LOOPBACK", ())
    with MockProvider(lambda *_: {"by": "proxy"}) as proxy, MockProvider(lambda *_: {"by": "itself"}) as server:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert Endpoint(server.url).json("/models", timeout=30) == {"by": "proxy"}
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert Endpoint(server.url).json("/models", timeout=30) == {"by": "itself"}


def test_tls_goes_through_a_tunnel_that_never_sees_the_key(certificate, trust, monkeypatch):
    seen = []

    def tunnel(near, request):
        seen.append(request)
        with socket.create_connection(server.server_address) as far:
            near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {near: far, far: near}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                seen.append(data)
                other[source].sendall(data)

    trust()
    with over_tls(MockProvider(lambda *_: {"ok": 1}), certificate) as server, one_connection(tunnel) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy)
        assert Endpoint(f"https://{FAR}/v1", "sk-secret").json("/models", timeout=30) == {"ok": 1}
    assert seen[0].startswith(f"CONNECT {FAR}:443".encode()) and b"sk-secret" not in b"".join(seen)


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "socks5://ana:secret@127.0.0.1:1")
    with pytest.raises(ModelError, match="HTTPS_PROXY is not valid") as raised:
        Endpoint(f"https://{FAR}/v1").json("/models", timeout=30)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(("key", "sent"), [("", "Basic YW5hOnBAc3M="), ("sk-1", "Bearer sk-1")])
def test_an_address_keeps_its_query_and_its_password_gives_way_to_a_key(key, sent):
    with MockProvider(lambda path, _: {"path": path}) as server:
        address = server.url.replace("//", "//ana:p%40ss@") + "/v1/?version=2"
        assert Endpoint(address, key).json("/models", timeout=30) == {"path": "/v1/models?version=2"}
    assert server.headers[0]["Authorization"] == sent


@pytest.mark.parametrize(
    "address",
    [
        "",
        "localhost:1/v1",
        "ftp://localhost",
        "http://",
        "http://localhost:x",
        "http://localhost:99999",
        "http://a b",
        "http://a..invalid",
        "http://[::1",
    ],
)
def test_a_bad_address_is_named_as_the_cause(address):
    with pytest.raises(ModelError, match="address is not valid") as raised:
        Endpoint(address).json("/models", timeout=30)
    assert raised.value.permanent


@pytest.mark.parametrize(("key", "cause"), [("sk-secret", "cannot be reached"), ("sk-secret\nx", "no key has")])
def test_a_failure_to_connect_names_its_cause_and_not_the_key(key, cause):
    with pytest.raises(ModelError, match=cause) as raised:
        Endpoint(f"http://127.0.0.1:{free_port()}", key).json("/models", timeout=30)
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"data":', "broke off"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>", "did not answer in OpenAI's protocol"),
        (b"HTTP/1.1 301 Moved\r\nLocation: /elsewhere\r\n\r\n", "nothing at that address"),
    ],
)
def test_a_bad_answer_is_explained(answer, cause):
    with sending(answer) as address, pytest.raises(ModelError, match=cause):
        OpenAIChat(f"http://{address}", "m").models()


def test_a_line_separator_inside_a_reply_does_not_end_its_line():
    answer = 'HTTP/1.1 200 OK\r\n\r\n{"message": {"content": "a\u2028b"}, "done": true}'.encode()
    with sending(answer) as address:
        events = list(OllamaChat(f"http://{address}", "m").stream(ChatRequest([ChatMessage("user", "Hi")])))
    assert events == [Text("a\u2028b"), Finished("stop")]


def test_half_a_surrogate_pair_can_be_sent():
    with MockProvider(lambda _, body: body) as server:
        assert Endpoint(server.url).json("/echo", {"text": "\ud83d"}, timeout=30) == {"text": "\ud83d"}
