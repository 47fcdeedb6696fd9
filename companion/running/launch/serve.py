"""`companion serve ROLE`: one process of the product, for Compose or another supervisor."""

import argparse
import sys
import time
from pathlib import Path

from companion.running.local.config import Config, load_config
from companion.running.local.errors import SetupError
from companion.running.local.home import PRIVATE_SECRETS, open_home
from companion.running.local.model_server import prepare_models, serve_models
from companion.running.local.probes import require_free_port, site_problem
from companion.running.local.secret_files import ensure_secret

ROLE_NAMES = ("web", "replies", "ingest", "distill", "scheduler", "models", "secrets")
SCHEDULER_QUIET_SECONDS = 60


def serve(words: list[str]) -> None:
    parser = argparse.ArgumentParser("companion serve", description="Run one process of Companion.")
    parser.add_argument("role", choices=ROLE_NAMES)
    parser.add_argument("--check", action="store_true", help="only say whether it is healthy")
    parser.add_argument("--folder", type=Path, default=Path("/secrets"), help="where the secrets role writes")
    options = parser.parse_args(words)
    if options.role == "secrets":
        _write_secrets(options.folder)
    elif options.check:
        sys.exit(_problem(options.role, load_config()) or 0)
    elif options.role == "models":
        _serve_models(open_home())
    else:
        _serve_django(options.role)


def _write_secrets(folder: Path) -> None:
    for name in PRIVATE_SECRETS:
        ensure_secret(folder / name)
        (folder / name).chmod(0o644)  # each container reads them as a different user; the folder is the boundary


def _serve_models(config: Config) -> None:
    if config.private_inference or not config.inference_key:
        raise SetupError("Set COMPANION_INFERENCE_URL to the address to listen on, and COMPANION_INFERENCE_KEY.")
    prepare_models(config)
    serve_models(config)


def _serve_django(role: str) -> None:
    from companion.running.launch.commands import installation, link

    with installation() as config:
        from companion.running.launch.roles import ROLES
        from companion.running.launch.schema import disconnect

        if role == "web":
            require_free_port(config)
            print(link(), flush=True)
        disconnect()
        ROLES[role]()


def _problem(role: str, config: Config) -> str:
    if role == "web":
        return site_problem(config)
    if role == "models":
        from inference.builtin import BuiltinServer

        status = BuiltinServer(config.inference_url, config.inference_key).status()
        return "" if status.ready else status.detail
    if role == "scheduler":
        pulse = config.scheduler_pulse
        ticking = pulse.exists() and time.time() - pulse.stat().st_mtime < SCHEDULER_QUIET_SECONDS
        return "" if ticking else "The scheduler is not running."
    from redis import RedisError

    from common.presence import queues_without_worker

    try:
        return f"No worker is running for {role}." if role in queues_without_worker() else ""
    except RedisError:
        return "Redis cannot be reached."
