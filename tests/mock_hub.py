"""A model hub on loopback."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockHub(ThreadingHTTPServer):
    """`models` maps each name to its files: {path: bytes}."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {}
        self.requests = []
        self.down = False
        self.flowing = threading.Event()  # while it is clear, weights stop halfway
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append(self.path)
        name, _, path = self.path.removeprefix("/api/models").replace("/tree/", "/resolve/").partition("/resolve/main")
        files = self.server.models.get(name.strip("/"))
        if self.server.down or files is None:
            self.send_error(503 if self.server.down else 404)
        elif path.startswith("?"):
            self._send(200, json.dumps([_described(*file) for file in files.items()]).encode())
        else:
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
            self._send(206 if start else 200, files[path.strip("/")][start:])

    def _send(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        half = len(content) // 2
        with suppress(ConnectionError):
            self.wfile.write(content[:half])
            if self.path.endswith(("model.safetensors", "model.bin")):
                self.server.flowing.wait()
            self.wfile.write(content[half:])


def _described(path, content):
    return {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha256(content).hexdigest()}
