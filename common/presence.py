"""Which queues have a living worker, and how much waits in them."""

import threading
import time
from contextlib import suppress
from functools import cache

import redis
from django.conf import settings

QUEUES = ("replies", "ingest", "distill")
PRESENCE_SECONDS = 10


@cache
def broker() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2)


def keep_announcing(queues: list[str]) -> None:
    def announce() -> None:
        while True:
            with suppress(redis.RedisError):
                for queue in queues:
                    broker().set(f"worker:{queue}", 1, ex=PRESENCE_SECONDS)
            time.sleep(2)

    threading.Thread(target=announce, name="presence", daemon=True).start()


def queues_without_worker() -> list[str]:
    return [queue for queue in QUEUES if not broker().exists(f"worker:{queue}")]


def queue_is_empty(queue: str) -> bool:
    return not broker().exists(queue)
