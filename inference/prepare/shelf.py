"""The cache's folder of models: brings a model there, ready to load, doing only the steps that are still to do."""

import fcntl
import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inference.choice import Chosen
from inference.errors import Unsuitable
from inference.prepare.fetch import GRAPH, fetch
from inference.prepare.isolation import isolated

VERDICT = "self-check.txt"  # empty when the model passed
REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class Shelf:
    """OpenVINO is imported only inside isolated steps, because a process that has used it cannot safely fork."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self.folder = cache / "models"

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another start to finish preparing the models.", flush=True)
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def encoder(self, role: str, name: str) -> Chosen:
        def check(folder: Path) -> None:
            from inference.prepare.self_check import check_encoder

            check_encoder(role, name, folder)

        if local := _local_folder(name):
            isolated(lambda: check(local))
            return Chosen(str(local), str(local))
        target = self.folder / role / _slug(name)
        if not target.exists():
            download = self._download(name, chat=False)
            isolated(lambda: check(download))
            target.parent.mkdir(exist_ok=True)
            download.rename(target)
        return Chosen(name, str(target.relative_to(self._cache)))

    def chat(self, name: str) -> tuple[Chosen, str]:
        """The model, and what its self-check found wrong."""
        local = _local_folder(name)
        if local and (local / GRAPH).exists():
            return Chosen(local.name, str(local)), _self_check(local.name, local)
        target = self.folder / "chat" / (_fingerprint(local) if local else _slug(name))
        name = local.name if local else name
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            source = local or self._download(name, chat=True)
            if (source / GRAPH).exists():
                source.rename(target)
            else:
                isolated(lambda: _convert(source, target, name))
        if not local:
            shutil.rmtree(self.folder / "downloads" / _slug(name), ignore_errors=True)
        if not (target / VERDICT).exists():
            (target / VERDICT).write_text(_self_check(name, target))
        return Chosen(name, str(target.relative_to(self._cache))), (target / VERDICT).read_text()

    def _download(self, name: str, *, chat: bool) -> Path:
        folder = self.folder / "downloads" / _slug(name)
        fetch(name, folder, chat=chat)
        return folder


def _convert(source: Path, target: Path, name: str) -> None:
    from inference.prepare.convert import convert

    convert(source, target, name)


def _self_check(name: str, folder: Path) -> str:
    def check() -> str:
        from inference.prepare.self_check import check_chat

        return check_chat(name, folder)

    print(f"Checking that {name} answers sensibly.", flush=True)
    return isolated(check)


def _local_folder(name: str) -> Path | None:
    if (path := Path(name).expanduser()).is_dir():
        return path.resolve()
    if not REPOSITORY.fullmatch(name):
        raise Unsuitable("it is neither a folder nor a name on the hub, such as owner/model")
    return None


def _slug(name: str) -> str:
    return name.replace("/", "--")


def _fingerprint(folder: Path) -> str:
    files = [(str(path), path.stat().st_size, path.stat().st_mtime) for path in sorted(folder.glob("*.safetensors"))]
    return f"{folder.name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
