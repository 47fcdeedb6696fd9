"""The long-running processes. `up` forks one of each; `serve` runs one, in a container for instance."""

import os
import socket
import warnings
from collections.abc import Callable
from functools import partial

from celery.beat import PersistentScheduler, Service
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.urls import get_resolver
from setproctitle import setproctitle

from companion.celery import app
from companion.replies.warming import warm_up

NICENESS = 3  # background work yields to replies, but not so far that one user's replies starve another's upload


def web() -> None:
    from daphne.cli import CommandLineInterface  # installs Twisted's event loop, so only after the fork

    from companion.running.launch.body_limits import limit_bodies

    limit_bodies()
    setproctitle("companion: daphne web")
    config = settings.CONFIG
    interface = config.host.replace(":", r"\:")
    # With Twisted's backlog of 50, part of a class that connects at once would wait a second to try again.
    endpoint = f"tcp:port={config.port}:interface={interface}:backlog=1024"
    CommandLineInterface().run(["--verbosity=0", "--endpoint", endpoint, "companion.asgi:application"])


def worker(*queues: str, threads: int, niceness: int = 0) -> None:
    os.nice(niceness)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # as root it advises a --uid that we do not have
    app.Worker(
        hostname=f"{queues[0]}@{socket.gethostname()}",
        queues=list(queues),
        pool_cls="threads",
        concurrency=threads,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def replies() -> None:
    warm_up()  # `serve` has no preload; after one, this costs nothing
    worker("replies", "study", threads=128)  # both mostly wait on the model


class PulsingScheduler(PersistentScheduler):
    """Touches a file at each tick, for `serve scheduler --check`."""

    def tick(self, *args: object, **kwargs: object) -> float:
        settings.CONFIG.scheduler_pulse.touch()
        return super().tick()


def scheduler() -> None:
    setproctitle("companion: celery beat")
    schedule = str(settings.CONFIG.state / "schedule")
    Service(app, max_interval=10, schedule_filename=schedule, scheduler_cls=PulsingScheduler).start()


ROLES: dict[str, Callable[[], None]] = {
    "web": web,
    "replies": replies,
    "ingest": partial(worker, "ingest", threads=4, niceness=NICENESS),
    "distill": partial(worker, "distill", threads=4, niceness=NICENESS),
    "scheduler": scheduler,
}


def preload() -> None:
    """Import once what every worker needs, so that they share its memory and none pays for it again."""
    app.loader.import_default_modules()
    get_resolver().check()  # which imports every view
    for module in ("apps.worker", "backends.base", "concurrency.thread", "worker.consumer", "worker.components"):
        __import__(f"celery.{module}")
    for module in ("kombu.transport.redis", "limits.storage", "limits.strategies", "channels_redis.pubsub"):
        __import__(module)
    warm_up()
