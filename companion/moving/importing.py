"""Takes in an export. Each conversation is a transaction, and one that is here already is left alone."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import DataError, IntegrityError, transaction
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
from companion.moving.peers import read_chat
from memory.learning.requesting import request_distillation, stop_distillation
from memory.models import Distillation
from memory.preferences import memory_mode
from memory.transcript import allow_learning, record
from rag.documents import tidy_name
from rag.files import discard

MOST_REPORTED = 100
LARGEST_UNPACKED = 8 << 30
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


def take_in(job: Import, lease: Lease) -> None:
    job.already_here, job.skipped = 0, []
    try:
        with job.file.open("rb") as file:
            is_ours = _read(file, job, lease)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        failure = _("The ZIP file is damaged, cut off or locked.")
    except Refused as refusal:
        failure = str(refusal)
    else:
        nothing = job.skipped and not (job.conversation_ids or job.already_here or is_ours)
        failure = (
            _("No conversation could be read. It is not an export from ChatGPT, Open WebUI or Companion.")
            if nothing
            else ""
        )
    with transaction.atomic():
        _save_progress(
            job, lease, file="", size=0, learning=False if job.conversation_ids and not own_import.is_own(job) else None
        )
        discard(job.file.name)
        if not failure:
            with lease.finishing():
                return
    raise JobFailed(failure)


def learn_from(job: Import) -> None:
    if (mode := memory_mode(job.user)) != "on":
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


def _read(file: IO[bytes], job: Import, lease: Lease) -> bool:
    """Whether it is an export of our own."""
    zipped = file.read(2) == b"PK"
    file.seek(0)
    if not zipped:
        _add_chats(file, job, lease, _add_peers_chat)
        return False
    with zipfile.ZipFile(file) as archive:
        if (
            sum(member.file_size for member in archive.infolist() if member.filename.endswith(".json"))
            > LARGEST_UNPACKED
        ):
            raise Refused(_("The ZIP file is too large when unpacked: the limit is 8 GB."))
        if own_import.MANIFEST in archive.namelist():
            reader = own_import.Reader(job.user, archive, lambda what: _skipping(job, what))
            reader.before_conversations()
            _add_chats(reader.open("conversations.json"), job, lease, lambda user, item: reader.add_conversation(item))
            reader.after_conversations()
            return True
        if not (
            names := [
                name
                for name in archive.namelist()
                if re.search(r"(?:^|/)(?:conversations|chat-export)[\w-]*\.json$", name)
            ]
        ):
            raise Refused(_("The ZIP file holds no conversations.json."))
        for name in sorted(names):
            _add_chats(archive.open(name), job, lease, _add_peers_chat)
    return False


def _add_chats(file: IO[bytes], job: Import, lease: Lease, add: Any) -> None:
    for number, item in enumerate(json_items(file), 1):
        title = clean_text(str(item.get("title") or ""))[:80] if isinstance(item, dict) else ""
        with _skipping(job, _("Conversation %(number)s “%(title)s”") % {"number": number, "title": title}):
            added = add(job.user, item)
            job.conversation_ids += [added] if added else []
            job.already_here += not added
        if number % 20 == 0:
            _save_progress(job, lease)


def _add_peers_chat(user: User, item: Any) -> int | None:
    chat = read_chat(item)
    if user.conversations.filter(origin=chat.origin).exists():
        return None
    return import_transcript(user, chat.messages, index_now=False, origin=chat.origin, **chat.options).pk


@contextmanager
def _skipping(job: Import, what: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except MALFORMED as error:
        cause = (
            clean_text(str(error))[:200]
            if type(error) in (ValueError, Refused)
            else _("it does not have the expected fields")
        )
        if len(job.skipped) < MOST_REPORTED:
            job.skipped.append(f"{what}: {cause}")


def _save_progress(job: Import, lease: Lease, **fields: Any) -> None:
    lease.save(conversation_ids=job.conversation_ids, already_here=job.already_here, skipped=job.skipped, **fields)
