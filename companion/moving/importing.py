"""Takes in an export. Each conversation is a transaction, and one that is here already is left alone."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, TypeVar

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import DataError, IntegrityError, transaction
from django.db.models import F, Func, Value
from django.utils.translation import gettext as _

from common.errors import Refused
from common.jobs import UNFINISHED, JobFailed, enqueue
from common.leases import Lease
from common.text import clean_text
from companion.accounts.limits import require_storage
from companion.accounts.models import User
from companion.chat.conversations import import_transcript
from companion.moving import own_import
from companion.moving.json_items import json_items
from companion.moving.models import Import
from companion.moving.peer_files import chat_files, json_bytes, require_within_limit
from companion.moving.peer_items import PeerChat
from companion.moving.peers import read_chat
from memory.learning.requesting import request_distillation, stop_distillation
from memory.models import Distillation
from memory.preferences import memory_mode
from memory.transcript import allow_learning, record
from rag.documents import tidy_name
from rag.files import discard

MOST_REPORTED = 100
Item = TypeVar("Item")
MALFORMED = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    IndexError,
    OverflowError,
    ValidationError,
    DataError,
    IntegrityError,
    Refused,
)


def start_import(user: User, file: File) -> Import:
    require_storage(user, file.size)
    job = Import.objects.create(user=user, name=tidy_name(file.name or ""), file=file, size=file.size)
    enqueue(job)
    return job


def read_export(job: Import, lease: Lease) -> None:
    job.already_here = 0
    job.skipped = []
    try:
        with job.file.open("rb") as file:
            is_ours = _read(file, job, lease)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        failure = _("The ZIP file is damaged, cut off or locked.")
    except Refused as refusal:
        failure = str(refusal)
    else:
        nothing = job.skipped and not (job.conversation_ids or job.already_here or is_ours)
        failure = ""
        if nothing:
            failure = _("No conversation could be read. It is not an export from ChatGPT, Open WebUI or Companion.")
    with transaction.atomic():
        _save_progress(job, lease, file="", size=0, learning=False if _has_more_to_teach(job) else None)
        discard(job.file.name)
        if not failure:
            with lease.finishing():
                return
    raise JobFailed(failure)


def learn_from(job: Import) -> None:
    mode = memory_mode(job.user)
    if mode != "on":
        cause = _("Learning is paused.") if mode == "paused" else _("Memory is switched off.")
        raise Refused(f"{cause} {_('Switch memory on in My memories, and then choose this again.')}")
    for chat in job.user.conversations.filter(pk__in=job.conversation_ids).order_by("created_at"):
        with transaction.atomic():
            # Memory has no copy of what was imported while it was off.
            shown = chat.messages.filter(shown=True).order_by("pk")
            record(job.user, chat.pk, [message.said() for message in shown], imported=True)
            allow_learning(job.user, chat.pk)
            request_distillation(job.user, chat.pk, whole=True)
    Import.objects.filter(pk=job.pk).update(learning=True)


@transaction.atomic
def stop_learning(job: Import) -> None:
    if left_to_learn(job):
        stop_distillation(job.user, job.conversation_ids)
        Import.objects.filter(pk=job.pk).update(learning=False)


def left_to_learn(job: Import) -> int:
    return Distillation.objects.filter(conversation_id__in=job.conversation_ids, status__in=UNFINISHED).count()


def _has_more_to_teach(job: Import) -> bool:
    """Our own export brings its memories along."""
    return bool(job.conversation_ids) and not own_import.is_own(job)


def _read(file: IO[bytes], job: Import, lease: Lease) -> bool:
    """Whether it is an export of our own."""
    zipped = file.read(2) == b"PK"
    file.seek(0)
    add_peers_chat = partial(_add_peers_chat, job.user)
    if not zipped:
        _add_chats(file, job, lease, add_peers_chat)
        return False
    with zipfile.ZipFile(file) as archive:
        require_within_limit(json_bytes(archive))
        if own_import.MANIFEST in archive.namelist():
            reader = own_import.Reader(job.user, archive, partial(_skipping, job), resumed=set(job.conversation_ids))
            reader.before_conversations()
            _add_chats(reader.open("conversations.json"), job, lease, reader.add_conversation)
            reader.after_conversations()
            return True
        found = False
        for chats in chat_files(archive, job.size):
            _add_chats(chats, job, lease, add_peers_chat)
            found = True
        if not found:
            raise Refused(_("The ZIP file holds no conversations.json."))
    return False


def _add_chats(file: IO[bytes], job: Import, lease: Lease, add: Callable[[Item], tuple[int, bool]]) -> None:
    """`add` returns the conversation's id, and whether it is new."""
    added_earlier = set(job.conversation_ids)  # by a worker that was killed
    for number, item in enumerate(json_items(file), 1):
        title = clean_text(str(item.get("title") or ""))[:80] if isinstance(item, dict) else ""
        with _skipping(job, _("Conversation %(number)s “%(title)s”") % {"number": number, "title": title}):
            chat_id, is_new = add(item)
            if is_new:
                # In the chat's own transaction, so that no kill can leave it out of what is learned from.
                lease.advance(conversation_ids=Func(F("conversation_ids"), Value(chat_id), function="array_append"))
                job.conversation_ids.append(chat_id)
            elif chat_id not in added_earlier:
                job.already_here += 1
        if number % 20 == 0:
            _save_progress(job, lease)


def _add_peers_chat(user: User, item: PeerChat) -> tuple[int, bool]:
    chat = read_chat(item)
    if known := user.conversations.filter(origin=chat.options["origin"]).first():
        return known.pk, False
    return import_transcript(user, chat.messages, index_now=False, **chat.options).pk, True


@contextmanager
def _skipping(job: Import, what: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except MALFORMED as error:
        if type(error) in (ValueError, Refused):
            cause = clean_text(str(error))[:200]
        else:
            cause = _("it does not have the expected fields")
        if len(job.skipped) < MOST_REPORTED:
            job.skipped.append(f"{what}: {cause}")


def _save_progress(job: Import, lease: Lease, **fields: object) -> None:
    lease.save(already_here=job.already_here, skipped=job.skipped, **fields)
