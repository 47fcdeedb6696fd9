"""Replies while they are written. One thread publishes and saves them all, so that a word costs a worker little."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypedDict

from django.db import Error, connection

from common.crowds import note_replies_under_way
from common.database import release_connection
from common.live import publish
from common.text import clean_text
from companion.chat.models import Reply, conversation_group

logger = logging.getLogger(__name__)

SHORTEST_PAUSE = 0.06
PAUSE_PER_DRAFT = 0.008  # in a crowd each reply is sent less often, and the total stays level
SAVE_SECONDS = 0.5

# The ORM would need a statement for each draft. A locked row is being stopped or finished, so it is skipped.
SAVE = """
    UPDATE chat_reply SET draft = new.draft, step = new.step
    FROM unnest(%s::bigint[], %s::uuid[], %s::text[], %s::text[]) AS new (id, claim, draft, step)
    WHERE message_id = new.id AND chat_reply.claim = new.claim
      AND message_id IN (SELECT message_id FROM chat_reply WHERE message_id = ANY(%s) FOR NO KEY UPDATE SKIP LOCKED)
"""


class Progress(TypedDict):
    """The hint that carries a reply's text so far to those who wait for it."""

    message_id: int
    text: str
    step: str
    attempt: int


class _State(NamedTuple):
    text: str = ""
    step: str = ""


class Draft:
    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.text = ""
        self.step = ""
        self.saved = _State()
        self._published = _State()
        self._lock = threading.Lock()

    def add(self, piece: str) -> None:
        first = not self.text
        self.text += piece
        self.step = ""
        if first:
            self.publish()

    def state(self) -> _State:
        return _State(self.text, self.step)

    def publish(self) -> None:
        with self._lock:
            state = self.state()
            if state == self._published:
                return
            self._published = state
            progress = Progress(
                message_id=self.reply.pk, text=clean_text(state.text), step=state.step, attempt=self.reply.attempts
            )
            publish(conversation_group(self.reply.conversation_id), "progress", **progress)


_drafts: set[Draft] = set()
_lock = threading.Lock()
_running = threading.Event()
_doing_spare_work = threading.Semaphore(2)


@contextmanager
def drafting(reply: Reply) -> Iterator[Draft]:
    draft = Draft(reply)
    # A claim made inside a transaction is invisible to the other thread's connection.
    if not connection.in_atomic_block:
        with _lock:
            _drafts.add(draft)
            if not _running.is_set():
                _running.set()
                threading.Thread(target=_publish_and_save, name="drafts", daemon=True).start()
    try:
        yield draft
    finally:
        with _lock:
            _drafts.discard(draft)
        draft.publish()


def do_if_quiet(work: Callable[[], None]) -> None:
    """For work that can wait. It is left undone while any reply has yet to begin, or others are doing such work."""
    with _lock:
        if not all(draft.text for draft in _drafts):
            return
    if _doing_spare_work.acquire(blocking=False):
        try:
            work()
        finally:
            _doing_spare_work.release()
            release_connection()


def _publish_and_save() -> None:
    saved_at = 0.0
    while True:
        time.sleep(max(SHORTEST_PAUSE, PAUSE_PER_DRAFT * len(_drafts)))
        with _lock:
            drafts = list(_drafts)
            if not drafts:
                _running.clear()
                return
        note_replies_under_way(len(drafts))
        for draft in drafts:
            draft.publish()
        if time.monotonic() - saved_at >= SAVE_SECONDS:
            _save(drafts)
            saved_at = time.monotonic()


def _save(drafts: list[Draft]) -> None:
    states = {draft: draft.state() for draft in drafts}
    changed = {draft: state for draft, state in states.items() if state != draft.saved}
    if not changed:
        return
    ids = [draft.reply.pk for draft in changed]
    claims = [draft.reply.claim for draft in changed]
    texts = [clean_text(state.text) for state in changed.values()]
    steps = [state.step for state in changed.values()]
    try:
        with connection.cursor() as cursor:
            cursor.execute(SAVE, [ids, claims, texts, steps, ids])
    except Error:
        logger.warning("Could not reach the database to save unfinished replies.")
    else:
        for draft, state in changed.items():
            draft.saved = state
    finally:
        connection.close()
