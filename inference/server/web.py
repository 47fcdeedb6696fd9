"""HTTP for the model server: a thread for each request, over TCP or a Unix socket."""

import errno
import hmac
import json
import logging
import socket
import socketserver
import traceback
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from inference.errors import SetupError

LARGEST_BODY = 16 << 20
log = logging.getLogger("inference")


class Rejected(Exception):
    """The message is a sentence fit to show."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Call:
    body: dict[str, Any]
    check_caller: Callable[[], None]  # raises ConnectionError once the caller has gone

    def field(self, name: str, kind: Any, default: Any = None) -> Any:
        value = default if self.body.get(name) is None else self.body[name]
        if not isinstance(value, kind):
            raise Rejected(f'The field "{name}" is missing or of the wrong type.')
        return value


Route = Callable[[Call], dict[str, Any] | Generator[dict[str, Any], None, None]]


def clean(text: Any) -> str:
    """JSON can carry half a surrogate pair, which no tokenizer takes."""
    if not isinstance(text, str):
        raise Rejected("Every text must be a string.")
    return text.encode("utf-8", "replace").decode()


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, url: str, key: str) -> None:
        self.key = key
        self.routes: Mapping[str, Route] = {}
        try:
            self.address_family, address = _address(url)
            super().__init__(address, _Handler)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise SetupError(f"The model server cannot listen on {url} ({reason}): choose another address.") from None


def _address(url: str) -> tuple[socket.AddressFamily, Any]:
    if url.startswith("unix:"):
        path = Path(url.removeprefix("unix:"))
        if path.is_socket():
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == errno.ECONNREFUSED:  # left by a server that was killed
                    path.unlink()
        return socket.AF_UNIX, str(path)
    parts = urlsplit(url)
    if parts.scheme != "http" or not parts.hostname or parts.port is None:
        raise ValueError("it should look like http://host:port or unix:/path")
    return socket.AF_INET6 if ":" in parts.hostname else socket.AF_INET, (parts.hostname, parts.port)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def do_GET(self) -> None:
        self._streaming = False
        if self.server.address_family != socket.AF_UNIX:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        with suppress(ConnectionError, TimeoutError):
            try:
                self._answer()
            except Rejected as rejection:
                self._fail(rejection.status, str(rejection))
            except (ConnectionError, TimeoutError):
                raise
            except Exception as error:  # its message may quote a user's words, so only its place is logged
                log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
                self._fail(500, "The built-in model server failed. Try again.")

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""

    def _answer(self) -> None:
        name = f"{self.command} {self.path.partition('?')[0]}"
        content = self._content()
        given, wanted = self.headers.get("Authorization", ""), f"Bearer {self.server.key}"
        if name != "GET /health" and not hmac.compare_digest(given.encode(), wanted.encode()):
            raise Rejected("The model server refused this installation's key. Check COMPANION_INFERENCE_KEY.", 401)
        if name not in self.server.routes:
            raise Rejected("The model server has no such route.", 404)
        try:
            body = json.loads(content or b"{}")
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise Rejected("The request must be a JSON object.")
        answer = self.server.routes[name](Call(body, self._check_caller))
        if isinstance(answer, dict):
            self._send(200, answer)
            return
        with closing(answer):
            for event in answer:
                self._send_event(json.dumps(event))
        self._send_event("[DONE]")

    def _content(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > LARGEST_BODY:
            raise Rejected(f"A request may hold {LARGEST_BODY >> 20} MB at most.", 413)
        return self.rfile.read(int(length))

    def _check_caller(self) -> None:
        self.connection.setblocking(False)
        try:
            with suppress(BlockingIOError):
                if not self.connection.recv(1, socket.MSG_PEEK):
                    raise ConnectionResetError
        finally:
            self.connection.settimeout(self.timeout)

    def _fail(self, status: int, message: str) -> None:
        error = {"error": {"message": message, "code": status}}
        if self._streaming:
            self._send_event(json.dumps(error))
        else:
            self._send(status, error)

    def _send(self, status: int, answer: dict[str, Any]) -> None:
        content = json.dumps(answer).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _send_event(self, data: str) -> None:
        if not self._streaming:
            self._streaming = True
            self.send_response_only(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
        self.wfile.write(f"data: {data}\n\n".encode())
