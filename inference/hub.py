"""Downloads model files from a Hugging Face hub: resumable, verified and atomic.

huggingface_hub is not used, because it starts an interrupted download again from its first byte. See docs/models.md.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
from tqdm import tqdm

from inference.certificates import is_untrusted, trusting_context
from inference.errors import DiskFull, HubUnreachable, SetupError, UnsuitableModel
from inference.progress import progress, size_in_words

ATTEMPTS = 4
SPARE_BYTES = 200 << 20


@dataclass(frozen=True)
class HubFile:
    path: str
    size: int
    digest: str  # SHA-256 for large files, git's blob id for small ones


def free_space(folder: Path) -> int:
    """The bytes that models may take. Some are left for the database, which may share the disk."""
    return max(0, shutil.disk_usage(folder).free - SPARE_BYTES)


def require_space(folder: Path, size: int) -> None:
    missing = size - free_space(folder)
    if missing > 0:
        raise DiskFull(
            f"The disk is {size_in_words(missing)} short of the {size_in_words(size)} needed: "
            f"free some space on the one that holds {folder}, or set COMPANION_CACHE to a folder on another."
        )


def bytes_fetched(files: Sequence[HubFile], folder: Path) -> int:
    """How much of the files an earlier download left in the folder."""
    fetched = 0
    for file in files:
        if _is_whole(file, folder):
            fetched += file.size
        elif _partial(file, folder).exists():
            fetched += _partial(file, folder).stat().st_size
    return fetched


class Hub:
    def __init__(self, pause: Callable[[float], None] = time.sleep) -> None:
        self.endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        self._pause = pause
        headers = {"User-Agent": "companion", "Accept-Encoding": "identity"}
        if token := os.environ.get("HF_TOKEN", "").strip():
            headers["Authorization"] = f"Bearer {token}"  # httpx drops it on a redirect to another host
        self._http = httpx.Client(
            headers=headers,
            follow_redirects=True,
            verify=trusting_context(),
            timeout=httpx.Timeout(float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 60), connect=10),
        )

    def list_files(self, repo: str) -> list[HubFile]:
        try:
            response = self._http.get(f"{self.endpoint}/api/models/{repo}/tree/main?recursive=true")
            self._check(response)
            return [
                HubFile(entry["path"], entry["size"], (entry.get("lfs") or entry)["oid"])
                for entry in response.json()
                if entry["type"] == "file" and not {"", ".."} & set(entry["path"].split("/"))
            ]
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise self._unreachable(error) from error

    def download(self, repo: str, files: Sequence[HubFile], folder: Path) -> None:
        total = sum(file.size for file in files)
        with progress("Downloading", total, bytes_fetched(files, folder)) as bar:
            for file in files:
                if not _is_whole(file, folder):
                    self._download_file(repo, file, folder, bar)

    def _download_file(self, repo: str, file: HubFile, folder: Path, bar: tqdm) -> None:
        partial = _partial(file, folder)
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        require_space(folder, file.size - partial.stat().st_size)
        failures = 0
        while (had := partial.stat().st_size) < file.size:
            try:
                self._continue(repo, file, partial, bar)
            except httpx.HTTPError as error:
                if is_untrusted(error):  # trying again would not help
                    raise self._unreachable(error) from error
                self._pause(failures)
            failures = 0 if partial.stat().st_size > had else failures + 1
            if failures == ATTEMPTS:
                raise self._unreachable()
        if _digest(partial, file) != file.digest:
            partial.unlink()
            raise SetupError(f"The download of {file.path} from {repo} was damaged: start again to fetch it afresh.")
        partial.replace(folder / file.path)

    def _continue(self, repo: str, file: HubFile, partial: Path, bar: tqdm) -> None:
        start = partial.stat().st_size
        url = f"{self.endpoint}/{repo}/resolve/main/{quote(file.path)}"
        with self._http.stream("GET", url, headers={"Range": f"bytes={start}-"} if start else {}) as response:
            self._check(response)
            if response.status_code != 206:  # the whole file is coming again
                bar.update(-start)
                start = 0
            with partial.open("ab" if start else "wb") as output:
                for block in response.iter_bytes():
                    output.write(block)
                    bar.update(len(block))
                output.flush()
                os.fsync(output.fileno())

    def _check(self, response: httpx.Response) -> None:
        if response.status_code in (401, 403, 404, 451):
            raise UnsuitableModel(f"the hub does not offer it (HTTP {response.status_code})")
        response.raise_for_status()

    def _unreachable(self, error: Exception | None = None) -> HubUnreachable:
        host = self.endpoint.split("://")[-1].rpartition("@")[2]
        if is_untrusted(error):
            return HubUnreachable(
                f"The model hub at {host} has a certificate that is not trusted: "
                "set SSL_CERT_FILE to its authority's file, and start again."
            )
        return HubUnreachable(
            f"The model hub at {host} cannot be reached: check the network (or set HTTPS_PROXY, "
            "or HF_ENDPOINT for a mirror) and start again, and the download will resume."
        )


def _is_whole(file: HubFile, folder: Path) -> bool:
    target = folder / file.path
    return target.exists() and target.stat().st_size == file.size


def _partial(file: HubFile, folder: Path) -> Path:
    # The digest is in the name, so that the start of an older version is never continued.
    return folder / f"{file.path}.{file.digest[:12]}.part"


def _digest(path: Path, file: HubFile) -> str:
    digest = hashlib.sha256() if len(file.digest) == 64 else hashlib.sha1(b"blob %d\0" % file.size)
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest()
