"""HTTP to a model server, over TCP, TLS or a Unix socket. Its failures become sentences that hold no key."""

import base64
import json
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from typing import Literal
from urllib.request import getproxies, proxy_bypass
from weakref import WeakSet

import httpcore
import httpx

from inference.certificates import is_untrusted, trusting_context
from inference.chat import Cancellation
from inference.errors import ModelError, ModelTimeout

CONNECT_SECONDS = 10.0
LONGEST_TIMEOUT = 600  # seconds; inference.timeouts sets a provider's own, shorter limit
LARGEST_ANSWER = 64 << 20
LARGEST_ERROR = 8192
LOOPBACK = ("localhost", "127.0.0.1", "::1")
MANY_STREAMS = 16

ApiName = Literal["OpenAI", "Anthropic", "Ollama"]

_open_streams: WeakSet[httpx.Response] = WeakSet()


class ErrorResponse(Exception):
    """An error from the server. Its words may repeat the request or the key, so they are read but not shown."""

    def __init__(self, status: int, body: str, retry_after: str = "") -> None:
        super().__init__(status)
        self.status = status
        self.body = body
        self.retry_after = float(retry_after) if retry_after.isdecimal() else 0.0


class Endpoint:
    """Each request has a connection of its own, so that cancelling one can shut its socket."""

    def __init__(
        self,
        url: str,
        key: str = "",
        *,
        label: str = "The model server",
        use_proxy: bool = True,
        protocol: ApiName = "OpenAI",
    ) -> None:
        self.label = label
        self._protocol = protocol
        self._url = url.strip()
        self._key = key.strip()
        self._proxies = getproxies() if use_proxy else {}

    def json(self, path: str, body: Mapping[str, object] | None = None, *, timeout: float) -> object:
        with self.open(path, body, timeout=timeout) as response:
            return self.read_json(response)

    def read_json(self, response: httpx.Response) -> object:
        try:
            return json.loads(_read_at_most(response, LARGEST_ANSWER))
        except ValueError:
            raise self.not_understood() from None

    def not_understood(self) -> ModelError:
        advice = "Check that its address ends in /v1."
        if self._protocol == "Ollama":
            advice = "Check its address, and its kind."
        return ModelError(f"{self.label} did not answer in {self._protocol}'s protocol. {advice}", permanent=True)

    @contextmanager
    def open(
        self, path: str, body: Mapping[str, object] | None, *, timeout: float, cancellation: Cancellation | None = None
    ) -> Iterator[httpx.Response]:
        """POST the body, or GET if there is none. The timeout bounds each silence, not the whole answer."""
        url = self._address_of(path)
        request = self._request(url, body, timeout)
        if cancellation:
            request.extensions["trace"] = partial(_shut_socket_on_cancel, cancellation)
        try:
            with self._transport(url) as transport, closing(transport.handle_request(request)) as response:
                if response.status_code >= 300:
                    said = _read_at_most(response, LARGEST_ERROR).decode(errors="replace")
                    raise ErrorResponse(response.status_code, said, response.headers.get("Retry-After", ""))
                yield response
        except httpx.HTTPError as error:
            raise self._explain(error, timeout) from None

    def _address_of(self, path: str) -> httpx.URL:
        if self._url.startswith("unix:"):
            return httpx.URL(f"http://localhost{path}")
        address, question_mark, query = self._url.partition("?")
        try:
            url = httpx.URL(address.rstrip("/") + path + question_mark + query)
            _require_valid(url)
        except (httpx.InvalidURL, ValueError):
            message = f"{self.label}'s address is not valid. It should look like https://host/v1."
            raise ModelError(message, permanent=True) from None
        return url

    def _request(self, url: httpx.URL, body: Mapping[str, object] | None, timeout: float) -> httpx.Request:
        limits = httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))
        return httpx.Request(
            "GET" if body is None else "POST",
            url,
            headers=self._headers(url),
            content=None if body is None else json.dumps(body),  # httpx's own JSON fails on half a surrogate pair
            extensions={"timeout": limits.as_dict()},
        )

    def _headers(self, url: httpx.URL) -> dict[str, str]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError("The model's key holds characters that no key has. Enter it again.", permanent=True)
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", "User-Agent": "companion"}
        if self._protocol == "Anthropic":
            headers["x-api-key"] = self._key
            headers["anthropic-version"] = "2023-06-01"
        elif self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        elif url.username:
            credentials = base64.b64encode(f"{url.username}:{url.password}".encode())
            headers["Authorization"] = f"Basic {credentials.decode()}"
        return headers

    def _transport(self, url: httpx.URL) -> httpx.HTTPTransport:
        """A Client would add only cookies, redirects, and a log of addresses, which may hold a key."""
        tls = _tls_context(url.scheme)
        if self._url.startswith("unix:"):
            return httpx.HTTPTransport(verify=tls, uds=self._url.removeprefix("unix:"))
        return httpx.HTTPTransport(verify=tls, proxy=self._proxy_for(url))

    def _proxy_for(self, url: httpx.URL) -> httpx.Proxy | None:
        """httpx's own choice would send even a request for this machine to the proxy."""
        setting = self._proxies.get(url.scheme)
        if not setting or url.host in LOOPBACK or proxy_bypass(url.host):
            return None
        try:
            address = httpx.URL(setting if "://" in setting else f"http://{setting}")
            _require_valid(address)
        except (httpx.InvalidURL, ValueError):
            message = f"{url.scheme.upper()}_PROXY is not valid. It should look like http://host:port."
            raise ModelError(message, permanent=True) from None
        return httpx.Proxy(address, ssl_context=_tls_context("https") if address.scheme == "https" else None)

    def _explain(self, error: httpx.HTTPError, timeout: float) -> ModelError:
        match error:
            case httpx.ConnectError() if is_untrusted(error):
                advice = "Set SSL_CERT_FILE to its authority's file."
                return ModelError(f"{self.label} has a certificate that is not trusted. {advice}", permanent=True)
            case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.ProxyError():
                return ModelError(f"{self.label} cannot be reached. Check that it is running, and its address.")
            case httpx.TimeoutException():
                return ModelTimeout(f"{self.label} was silent for {timeout:g} seconds. Try again.")
        return ModelError(f"{self.label} broke off its answer. Try again.")


def server_events(response: httpx.Response) -> Iterator[bytes]:
    """The data of each server-sent event, as it arrives."""
    for line in lines(response):
        if not line.startswith(b"data:"):
            continue
        if data := line.removeprefix(b"data:").strip():
            yield data


def lines(response: httpx.Response) -> Iterator[bytes]:
    """Each line of JSON as it arrives. httpx's own `iter_lines` would also split at a U+2028 inside a string."""
    unfinished = b""
    for block in _blocks(response):
        *finished, unfinished = (unfinished + block).split(b"\n")
        yield from finished
        if len(unfinished) > LARGEST_ANSWER:
            return
    if unfinished.rstrip().endswith((b"}", b"]")):  # anything else was cut off
        yield unfinished


def _blocks(response: httpx.Response) -> Iterator[bytes]:
    """With many streams open, waking for every word costs more than all else, so words are left to gather."""
    can_gather = "Transfer-Encoding" not in response.headers  # a chunked answer is read a chunk at a time anyway
    _open_streams.add(response)
    try:
        for number, block in enumerate(response.iter_raw(), 1):
            yield block
            if can_gather and number > 3 and len(_open_streams) > MANY_STREAMS:
                time.sleep(min(len(_open_streams) * 0.004, 0.3))
    finally:
        _open_streams.discard(response)


def _read_at_most(response: httpx.Response, size: int) -> bytes:
    content = bytearray()
    for block in response.iter_raw():
        content += block
        if len(content) >= size:
            break
    return bytes(content[:size])


def _require_valid(url: httpx.URL) -> None:
    """Raises ValueError for what httpx accepts but cannot connect to."""
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("not a web address")
    if "%20" in url.host or " " in url.path:
        raise ValueError("a space")
    if url.port is not None and not 0 < url.port < 65536:
        raise ValueError("no such port")
    url.raw_host.decode().encode("idna")  # as the resolver will, which refuses an empty or overlong label


@cache
def _tls_context(scheme: str) -> ssl.SSLContext:
    if scheme == "https":
        return trusting_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # never used, but without one httpx loads its own authorities


def _shut_socket_on_cancel(cancellation: Cancellation, event: str, details: Mapping[str, object]) -> None:
    """A trace hook, which is the one way to reach the socket before the server has answered."""
    stream = details.get("return_value")
    if isinstance(stream, httpcore.NetworkStream):  # once on connecting, and again when TLS wraps the socket
        cancellation.on_cancel(partial(_shut, stream.get_extra_info("socket")))


def _shut(connection: socket.socket) -> None:
    """Unlike closing it, this wakes a thread that is reading."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # not TLS's own, which is unsafe beside a read
