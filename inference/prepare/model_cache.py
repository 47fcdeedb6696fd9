"""The cache's folder of models: brings a model there, ready to load, doing only the steps that are still to do."""

import errno
import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from inference.choice import Chosen
from inference.engines import CHAT_FILES, EngineName, engine_of
from inference.errors import DiskFull, UnsuitableModel
from inference.prepare.fetch import fetch
from inference.prepare.isolation import Result, isolated
from inference.prepare.trials import Work, chat_engines, first_that_works, require_working
from inference.progress import begin

CHAT_FOLDERS: dict[EngineName, str] = {"openvino": "chat", "llamacpp": "chat-llamacpp"}
TRIALS = "trials"
VERDICT = "self-check.txt"  # empty when the model passed
REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class ModelCache:
    """An engine is imported only inside isolated steps, where its crash can be explained."""

    def __init__(self, cache: Path, chat_engine: EngineName = "openvino") -> None:
        self._cache = cache
        self.folder = cache / "models"
        self.chat_engine = chat_engine

    @cached_property
    def encoder_engine(self) -> EngineName:
        """Raises EngineFailed."""
        return first_that_works(["openvino", "llamacpp"], "encoders", self.folder / TRIALS)

    def choose_chat_engine(self, asked: EngineName | None) -> None:
        """Raises EngineFailed."""
        self.chat_engine = first_that_works([asked] if asked else chat_engines(), "chat", self.folder / TRIALS)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another start to finish preparing the models.", flush=True)
                fcntl.flock(lock, fcntl.LOCK_EX)
            os.set_inheritable(lock.fileno(), True)
            yield

    def encoder(self, role: str, name: str) -> Chosen:
        engine = self.encoder_engine
        if local := _local_folder(name):
            _run(partial(_check_encoder, role, name, local, engine), engine, "encoders")
            return Chosen(str(local), str(local), encoder_engine=engine)
        target = self.folder / role / _slug(name)
        if not target.exists():
            with self._handling_a_full_disk(name):
                download = self._download(name, chat_engine=None)
            _run(partial(_check_encoder, role, name, download, engine), engine, "encoders")
            target.parent.mkdir(exist_ok=True)
            download.rename(target)
        elif engine == "llamacpp":  # which runs fewer kinds than the engine that it may have been fetched for
            _run(partial(_check_encoder, role, name, target, engine), engine, "encoders")
        return Chosen(name, str(target.relative_to(self._cache)), encoder_engine=engine)

    def chat(self, name: str) -> tuple[Chosen, str]:
        """The model, and what its self-check found wrong."""
        local = _local_folder(name)
        engine = self.chat_engine
        if local and (local / CHAT_FILES[engine]).exists():
            return Chosen(local.name, str(local)), _self_check(local.name, local)
        target = self._folder_of("chat") / (_fingerprint(local) if local else _slug(name))
        name = local.name if local else name
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            # What a killed conversion left would count as used space.
            shutil.rmtree(f"{target}.draft", ignore_errors=True)
            with self._handling_a_full_disk(name):
                source = local or self._download(name, chat_engine=engine)
                if (source / CHAT_FILES[engine]).exists():
                    source.rename(target)
                else:
                    begin("convert", f"Making {name} smaller and quicker, which can take some minutes.")
                    _run(partial(_convert, source, target, name, engine), engine, "chat")
        if not local:
            self.discard_download(name)
        if not (target / VERDICT).exists():
            (target / VERDICT).write_text(_self_check(name, target))
        return Chosen(name, str(target.relative_to(self._cache))), (target / VERDICT).read_text()

    def holds(self, role: str, name: str) -> bool:
        return (self._folder_of(role) / _slug(name)).is_dir()

    def known_fault(self, name: str) -> str:
        """What an earlier self-check found wrong with a chat model."""
        verdict = self._folder_of("chat") / _slug(name) / VERDICT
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

    def _folder_of(self, role: str) -> Path:
        return self.folder / (CHAT_FOLDERS[self.chat_engine] if role == "chat" else role)

    def _download(self, name: str, *, chat_engine: EngineName | None) -> Path:
        fetch(name, self._download_folder(name), chat_engine=chat_engine)
        return self._download_folder(name)

    def _download_folder(self, name: str) -> Path:
        return self.folder / "downloads" / _slug(name)

    @contextmanager
    def _handling_a_full_disk(self, name: str) -> Iterator[None]:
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


def _run(step: Callable[[], Result], engine: EngineName, work: Work) -> Result:
    """A model is blamed for a failure only if the engine still runs a tiny one."""
    try:
        return isolated(step)
    except UnsuitableModel:
        require_working(engine, work)
        raise


def _self_check(name: str, folder: Path) -> str:
    begin("check", f"Checking that {name} answers sensibly.")
    engine = engine_of(folder)
    fault = _run(partial(_check_chat, folder), engine, "chat")
    if fault:  # wrong answers may come from the engine's arithmetic
        require_working(engine, "chat")
    return fault


def _convert(source: Path, target: Path, name: str, engine: EngineName) -> None:
    from inference.prepare.convert import convert

    convert(source, target, name, engine)


def _check_chat(folder: Path) -> str:
    from inference.prepare.self_check import check_chat

    return check_chat(folder)


def _check_encoder(role: str, name: str, folder: Path, engine: EngineName) -> None:
    from inference.prepare.self_check import check_encoder

    check_encoder(role, name, folder, engine)


def _local_folder(name: str) -> Path | None:
    if (path := Path(name).expanduser()).is_dir():
        return path.resolve()
    if not REPOSITORY.fullmatch(name):
        raise UnsuitableModel("it is neither a folder nor a name on the hub, such as owner/model")
    return None


def _slug(name: str) -> str:
    return name.replace("/", "--")


def _fingerprint(folder: Path) -> str:
    files = [(str(path), path.stat().st_size, path.stat().st_mtime) for path in sorted(folder.glob("*.safetensors"))]
    return f"{folder.name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
