"""The cache's folder of models: brings a model there, ready to load, doing only the steps that are still to do."""

import errno
import fcntl
import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inference.choice import Chosen
from inference.errors import DiskFull, Unsuitable
from inference.prepare.fetch import GRAPH, fetch
from inference.prepare.isolation import isolated
from inference.progress import begin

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
            with self._minding_the_disk(name):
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
            shutil.rmtree(
                f"{target}.draft", ignore_errors=True
            )  # a killed conversion's, which would count as used space
            with self._minding_the_disk(name):
                source = local or self._download(name, chat=True)
                if (source / GRAPH).exists():
                    source.rename(target)
                else:
                    begin("convert", f"Making {name} smaller and quicker, which can take some minutes.")
                    isolated(lambda: _convert(source, target, name))
        if not local:
            self.discard_download(name)
        if not (target / VERDICT).exists():
            (target / VERDICT).write_text(_self_check(name, target))
        return Chosen(name, str(target.relative_to(self._cache))), (target / VERDICT).read_text()

    def holds(self, role: str, name: str) -> bool:
        return (self.folder / role / _slug(name)).is_dir()

    def known_fault(self, name: str) -> str:
        """What an earlier self-check found wrong with a chat model."""
        verdict = self.folder / "chat" / _slug(name) / VERDICT
        return verdict.read_text() if verdict.exists() else ""

    def bytes_downloaded(self, name: str) -> int:
        """Of a download that is still to be finished or converted."""
        size = 0
        for path in self._download_folder(name).glob("*"):
            with suppress(FileNotFoundError):  # a download under way renames its files
                size += path.stat().st_size
        return size

    def discard_download(self, name: str) -> None:
        shutil.rmtree(self._download_folder(name), ignore_errors=True)

    def _download(self, name: str, *, chat: bool) -> Path:
        fetch(name, self._download_folder(name), chat=chat)
        return self._download_folder(name)

    def _download_folder(self, name: str) -> Path:
        return self.folder / "downloads" / _slug(name)

    @contextmanager
    def _minding_the_disk(self, name: str) -> Iterator[None]:
        """Space is checked beforehand, but a quota or another program can take it. The database must not starve."""
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            self.discard_download(name)
            raise DiskFull(
                f"The disk filled up: free some space on the one that holds {self.folder}, "
                "or set COMPANION_CACHE to a folder on another."
            ) from None


def _convert(source: Path, target: Path, name: str) -> None:
    from inference.prepare.convert import convert

    convert(source, target, name)


def _self_check(name: str, folder: Path) -> str:
    def check() -> str:
        from inference.prepare.self_check import check_chat

        return check_chat(name, folder)

    begin("check", f"Checking that {name} answers sensibly.")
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
