"""Files on WebDAV, S3, Google Drive, OneDrive and Dropbox, read with the rclone program.

rclone is given an environment that holds its connector's settings and nothing else, so it can find no credentials of
the machine's. The only text of a user's on its command line is a path, after `--` and the remote's fixed name.
"""

import json
import os
import subprocess
from configparser import RawConfigParser
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.database import release_connection
from common.errors import Refused
from common.sealing import seal
from common.text import clean_text
from companion.connectors.models import Connector, Item
from companion.connectors.rclone_errors import explain
from companion.connectors.sources import Entry
from rag.files import limits
from rag.ingestion.syncing import is_hidden

MOST_FILES = 50_000
LARGEST_OUTPUT = 100 * 2**20
TEST_SECONDS = 30
TRANSFER_SECONDS = 15 * 60

REMOTE = "source"
FLAGS = (
    "--use-json-log",
    "--log-level=ERROR",
    "--contimeout=10s",
    "--timeout=60s",
    "--retries=1",  # the next sync tries again
    "--low-level-retries=3",
    "--use-server-modtime",  # which spares S3 a request for each file
)
# How to reach the network, which says nothing of who we are.
INHERITED = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")


class RcloneSource:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector
        self._secrets = connector.secrets()
        self._settings = self._backend_settings()

    def test(self) -> str:
        found = json.loads(self._run("lsjson", "--", self._remote(), seconds=TEST_SECONDS))
        names = sorted(entry["Name"] + ("/" if entry["IsDir"] else "") for entry in found)
        names = [name for name in names if not is_hidden(name)]
        if not names:
            return _("Connected, but the folder is empty.")
        return ngettext(
            "Connected. The folder holds %(names)s",
            "Connected. The folder holds %(count)d files and folders: %(names)s",
            len(names),
        ) % {"count": len(names), "names": ", ".join(names[:5]) + (", …" if len(names) > 5 else "")}

    def listing(self) -> list[Entry]:
        output = self._run("lsjson", "--recursive", "--files-only", "--hash", "--no-mimetype", "--", self._remote())
        files = [file for file in json.loads(output) if not is_hidden(file["Path"])]
        if len(files) > MOST_FILES:
            raise Refused(_too_many())
        return [
            Entry(
                key=clean_text(file["Path"]),
                name=file["Path"],
                size=file["Size"],
                version=json.dumps([file["Size"], file["ModTime"], file.get("Hashes")], sort_keys=True),
            )
            for file in files
        ]

    def fetch(self, item: Item, target: Path) -> None:
        # The listing's size may be unknown or out of date, so the transfer has a limit of its own.
        limit = f"--max-transfer={limits().file_bytes + 1}B"
        self._run("copyto", limit, "--max-depth=1", "--", self._remote(item.key), str(target))
        if not target.is_file():
            raise Refused(_("It was moved or deleted during the sync."))

    def _remote(self, path: str = "") -> str:
        options = self._connector.options
        parts = (options.get("bucket"), options["folder"], path)
        return f"{REMOTE}:" + "/".join(part for part in parts if part)

    def _backend_settings(self) -> dict[str, str]:
        """In rclone's own words. The token is not among them, since rclone must be able to rewrite it."""
        kind = self._connector.kind
        given = self._connector.options | self._secrets
        if kind == Connector.Kind.WEBDAV:
            return {"url": given["url"], "user": given["user"], "pass": _obscured(given["password"])}
        if kind == Connector.Kind.S3:
            return {
                "provider": "Other" if given["url"] else "AWS",
                "endpoint": given["url"],
                "region": given["region"],
                "env_auth": "false",
                "access_key_id": given["access_key_id"],
                "secret_access_key": given["secret_access_key"],
            }
        names = ("client_id", "client_secret", "drive_id", "drive_type")
        return {name: given[name] for name in names if name in given}

    def _run(self, command: str, *words: str, seconds: float = TRANSFER_SECONDS) -> bytes:
        settings = {"type": self._connector.kind, **self._settings}
        environment = {f"RCLONE_CONFIG_{REMOTE}_{name}".upper(): value for name, value in settings.items() if value}
        environment |= {name: value for name, value in os.environ.items() if name.upper() in INHERITED}
        release_connection()
        with TemporaryDirectory(prefix="companion-rclone-") as home:
            config = Path(home, "rclone.conf")
            output = Path(home, "output")
            config.write_text(f"[{REMOTE}]\ntoken = {self._secrets.get('token', '')}\n")
            try:
                with output.open("wb") as stdout:
                    done = subprocess.run(
                        [_program(), command, f"--config={config}", *FLAGS, *words],
                        env=environment | {"HOME": home, "AWS_EC2_METADATA_DISABLED": "true"},
                        stdin=subprocess.DEVNULL,
                        stdout=stdout,
                        stderr=subprocess.PIPE,
                        timeout=seconds,
                    )
            except subprocess.TimeoutExpired:
                raise Refused(_("The service took longer than %(seconds)d seconds.") % {"seconds": seconds}) from None
            finally:
                self._keep_token(config)
            # rclone logs some gaps in a listing as errors, and then ends as if all were well.
            if done.returncode or b'"level":"error"' in done.stderr:
                raise Refused(explain(done.returncode, done.stderr.decode(errors="replace")))
            if output.stat().st_size > LARGEST_OUTPUT:
                raise Refused(_too_many())
            return output.read_bytes()

    def _keep_token(self, config: Path) -> None:
        """A service may void the old token when it issues a new one, so this runs after a failure too."""
        written = RawConfigParser()
        written.read(config, encoding="utf-8")
        token = written.get(REMOTE, "token", fallback="")
        if not token or token == self._secrets.get("token"):
            return
        self._secrets["token"] = token
        sealed = seal(json.dumps(self._secrets))
        # Unless an admin has entered other credentials meanwhile.
        unchanged = Connector.objects.filter(pk=self._connector.pk, sealed_secrets=self._connector.sealed_secrets)
        if unchanged.update(sealed_secrets=sealed):
            self._connector.sealed_secrets = sealed


def _program() -> Path:
    try:
        return import_string(settings.RCLONE)()
    except Exception as error:  # whatever stops the download, the admin needs to read its cause
        raise Refused(str(error)) from None


def _obscured(password: str) -> str:
    """rclone takes a password only in an encoding of its own."""
    if not password:
        return ""
    done = subprocess.run(
        [_program(), "obscure", "--config=", "-"], input=password.encode(), env={}, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def _too_many() -> str:
    return _("There are more than %(most)s files. Choose a smaller folder.") % {"most": f"{MOST_FILES:,}"}
