"""The installation's settings, read from the environment. Loading them changes nothing on disk."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from companion.running.local.errors import SetupError
from companion.running.local.folders import default_cache, default_home, socket_folder
from companion.running.local.secret_files import ensure_secret, read_secret

EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Config:
    home: Path
    cache: Path
    host: str
    port: int
    public_url: str  # where browsers reach the site, without a trailing slash
    database_url: str = field(repr=False)  # a libpq URL; a socket's folder is in ?host=
    redis_url: str = field(repr=False)  # as redis-py reads it: redis://, rediss:// or unix://
    inference_url: str  # the built-in model server: http://host:port, or unix:/path
    inference_key: str = field(repr=False)
    model_url: str  # empty for the built-in chat model
    model: str
    model_key: str = field(repr=False)
    private_database: bool = False  # these three: whether the launcher runs that server itself
    private_redis: bool = False
    private_inference: bool = False

    def secret_key(self) -> str:
        """Django's signing key: the setting, or else a file in the data folder that is made on first use."""
        return os.environ.get("COMPANION_SECRET_KEY") or ensure_secret(self.home / "secret-key")

    @property
    def broker_url(self) -> str:
        """`redis_url` as Celery spells it."""
        if not self.redis_url.startswith("unix://"):
            return self.redis_url
        parts = urlsplit(self.redis_url)
        return f"redis+socket://{parts.netloc}{parts.path}?virtual_host={parse_qs(parts.query).get('db', ['0'])[0]}"

    @property
    def local_url(self) -> str:
        """Where this machine reaches the site, whatever proxy stands in front of it."""
        return _site_url(self.host, self.port)

    @property
    def sockets(self) -> Path:
        return socket_folder(self.home)

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def state(self) -> Path:
        """Locks, process records and the private servers' passwords. Nothing here belongs in a backup."""
        return self.home / "state"

    @property
    def scheduler_pulse(self) -> Path:
        return self.state / "scheduler-pulse"


def load_config(env: Mapping[str, str] = os.environ) -> Config:
    home = _folder(env, "COMPANION_HOME") or default_home().resolve()
    host = _host(env)
    port = _port(env)
    database_url = _server_url(env, "DATABASE", ("postgresql", "postgres"))
    redis_url = _server_url(env, "REDIS", ("redis", "rediss", "unix"))
    inference_url = _url(env, "COMPANION_INFERENCE_URL", ("http", "https", "unix"))
    inference_key = env.get("COMPANION_INFERENCE_KEY") or _from_file(env, "COMPANION_INFERENCE_KEY_FILE")
    sockets = socket_folder(home)

    def private(name: str) -> str:
        try:
            return read_secret(home / "state" / name)
        except PermissionError:
            raise SetupError(f"{home} belongs to another user: run as that user, or set COMPANION_HOME.") from None

    return Config(
        home=home,
        cache=_folder(env, "COMPANION_CACHE") or default_cache(),
        host=host,
        port=port,
        public_url=_public_url(env) or _site_url(host, port),
        database_url=database_url
        or f"postgresql://companion:{private('database-password')}@/companion?host={sockets}/postgres&port=5432",
        redis_url=redis_url or f"unix://:{private('redis-password')}@{sockets}/redis.sock?db=0",
        inference_url=inference_url or f"unix:{sockets}/models.sock",
        inference_key=inference_key or ("" if inference_url else private("inference-key")),
        model_url=_url(env, "COMPANION_MODEL_URL", ("http", "https")),
        model=env.get("COMPANION_MODEL", ""),
        model_key=env.get("COMPANION_MODEL_KEY", ""),
        private_database=not database_url,
        private_redis=not redis_url,
        private_inference=not inference_url,
    )


def _site_url(host: str, port: int) -> str:
    host = EVERY_INTERFACE.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _folder(env: Mapping[str, str], name: str) -> Path | None:
    if not env.get(name):
        return None
    folder = Path(env[name]).expanduser().resolve()
    if os.path.isfile(folder):  # noqa: PTH113 (Path.is_file raises where a parent is closed to us)
        raise SetupError(f"{name} must name a folder, but {folder} is a file.")
    return folder


def _host(env: Mapping[str, str]) -> str:
    host = env.get("COMPANION_HOST") or "127.0.0.1"
    if not re.fullmatch(r"\w[\w.-]*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*", host):
        raise SetupError(f"COMPANION_HOST must be an address such as 127.0.0.1 or 0.0.0.0, not {host!r}.")
    return host


def _port(env: Mapping[str, str]) -> int:
    port = env.get("COMPANION_PORT", "").strip() or "8000"
    if not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 65536):
        raise SetupError(f"COMPANION_PORT must be a number from 1 to 65535, not {port!r}.")
    return int(port)


def _url(env: Mapping[str, str], name: str, schemes: tuple[str, ...]) -> str:
    url = env.get(name, "").strip()
    if not url:
        return ""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes
        if parts.scheme.startswith(("http", "redis")):
            valid = valid and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:  # The value is not repeated, since it may hold a password.
        raise SetupError(f"{name} must be a valid URL that starts with {' or '.join(s + '://' for s in schemes)}.")
    return url if parts.scheme.startswith(("postgres", "redis")) else url.rstrip("/")


def _public_url(env: Mapping[str, str]) -> str:
    url = _url(env, "COMPANION_PUBLIC_URL", ("http", "https"))
    if any(urlsplit(url)[2:]):
        raise SetupError("COMPANION_PUBLIC_URL must be a site's address with no path, such as https://example.org.")
    return url


def _server_url(env: Mapping[str, str], server: str, schemes: tuple[str, ...]) -> str:
    """SERVER_URL, with the password from SERVER_PASSWORD_FILE put into it."""
    url = _url(env, f"{server}_URL", schemes)
    if not url:
        return ""
    password = _from_file(env, f"{server}_PASSWORD_FILE")
    if not password:
        return url
    parts = urlsplit(url)
    netloc = f"{parts.username or ''}:{quote(password, safe='')}@{parts.netloc.rpartition('@')[2]}"
    return parts._replace(netloc=netloc).geturl()


def _from_file(env: Mapping[str, str], name: str) -> str:
    if not env.get(name):
        return ""
    try:
        return Path(env[name]).read_text().strip()
    except OSError as error:
        raise SetupError(f"{name} names {env[name]}, which cannot be read ({error.strerror}).") from None


def database_settings(url: str) -> dict[str, Any]:
    """As Django spells them."""
    from psycopg.conninfo import conninfo_to_dict

    options = conninfo_to_dict(url)
    named = {name.upper(): options.pop(name, "") for name in ("user", "password", "host", "port")}
    return {"NAME": options.pop("dbname", "companion"), **named, "OPTIONS": options}
