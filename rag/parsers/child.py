"""The process that opens untrusted files. isolation.py starts it and is the other side of its pipes."""

import base64
import json
import os
import resource
import select
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rag.parsers import media, registry
from rag.parsers.document import UnreadableFile
from rag.parsers.emphasis import key_terms
from rag.parsers.isolation import OUT_OF_MEMORY_STATUS
from rag.parsers.limits import MB, Limits
from rag.parsers.protocol import OcrUnavailable, Source

IDLE_SECONDS = 30
MORE_NICENESS = 7  # reading a book gives way to replies
_WATCH_SECONDS = 0.1
_RETIRE_ABOVE_BYTES = 400 * MB  # freed memory is seldom given back to the system


class _Parent:
    def __init__(self) -> None:
        # Move the pipes aside, where a library that prints or reads cannot disturb them.
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        self.tesseract_answer: dict[str, str] = {}

    def send(self, kind: str, value: object = None) -> None:
        self.replies.write(json.dumps([kind, value]).encode() + b"\n")
        self.replies.flush()

    def next_request(self) -> dict[str, Any] | None:
        self.tesseract_answer = {}
        if not select.select([self.requests], [], [], IDLE_SECONDS)[0]:
            return None
        return json.loads(self.requests.readline() or "null")

    def tesseract(self) -> Path:
        if not self.tesseract_answer:
            self.send("tesseract")
            self.tesseract_answer = json.loads(self.requests.readline())
        if "error" in self.tesseract_answer:
            raise OcrUnavailable(self.tesseract_answer["error"])
        return Path(self.tesseract_answer["path"])


def _do(request: dict[str, Any], limits: Limits, parent: _Parent) -> object:
    path, name = Path(request["path"]), request.get("name", "")
    tempfile.tempdir = request.get("scratch")
    source = Source(
        path,
        name,
        media.detect(path, name),
        limits,
        on_page=lambda done, total: parent.send("page", [done, total]),
        tesseract=parent.tesseract,
        ocr_languages=request.get("ocr_languages", ""),
        own_parsers=request.get("parsers", ()),
    )
    if request["job"] == "parse":
        document = registry.parse(source)
        pages = [[p.number, [[b.kind, b.text, b.level] for b in p.blocks], p.warning] for p in document.pages]
        return {
            "media_type": document.media_type,
            "title": document.title,
            "pages": pages,
            "key_terms": key_terms(source),
        }
    from rag.parsers import viewer

    if request["job"] == "render":
        return base64.b64encode(viewer.render(source, request["number"], request["width"])).decode()
    return [asdict(box) for box in viewer.locate(source, request["number"], request["quote"])]


class _MemoryCap:
    """Linux enforces it. macOS does not, so there a thread watches the size of the process."""

    def __init__(self) -> None:
        self._size = sys.maxsize
        if sys.platform == "darwin":
            threading.Thread(target=self._watch, daemon=True).start()

    def set(self, size: int) -> None:
        self._size = size
        with suppress(ValueError, OSError):  # macOS may refuse
            resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))

    def _watch(self) -> None:
        while _resident_bytes() <= self._size:
            time.sleep(_WATCH_SECONDS)
        os._exit(OUT_OF_MEMORY_STATUS)


def _resident_bytes() -> int:
    try:  # Linux's ru_maxrss starts at the parent's size
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    except OSError:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _die_with(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    if os.nice(0) > 0:  # what started it runs in the background; a page's or a reply's parser keeps its priority
        os.nice(MORE_NICENESS)
    parent = _Parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    memory_cap = _MemoryCap()
    while request := parent.next_request():
        parent.send("accepted")
        limits = Limits(**request["limits"])
        memory_cap.set(limits.memory_bytes)
        try:
            parent.send("done", _do(request, limits, parent))
        except UnreadableFile as error:
            parent.send("refused", str(error))
        except MemoryError:
            os._exit(OUT_OF_MEMORY_STATUS)
        except BrokenPipeError:
            os._exit(0)
        except Exception as error:
            # The place but not the message, which may quote the file.
            place = traceback.extract_tb(error.__traceback__)[-1]
            print(f"Parsing failed: {type(error).__name__} at {place.filename}:{place.lineno}", file=sys.stderr)
            parent.send("refused", f"The file is damaged: its content cannot be read ({type(error).__name__}).")
        if _resident_bytes() > _RETIRE_ABOVE_BYTES:
            return


if __name__ == "__main__":
    main()
