"""Turns a conversation into memories, in the background."""

import logging
from typing import Any

from django.utils import timezone

from common.chat_models import distilling_model
from common.database import one_row, release_connection
from common.jobs import UNFINISHED, JobPostponed, enqueue
from common.leases import Lease
from inference.chat import is_large
from inference.errors import ModelError
from memory import store
from memory.commands import carry_out, order_from
from memory.indexing import index_user
from memory.learning.corrections import corrected
from memory.learning.extracting import Extraction
from memory.learning.framing import still_acting
from memory.learning.meaning import told_in_other_words
from memory.learning.proposals import Proposal
from memory.learning.reconciling import reconcile
from memory.learning.second_reading import read_again
from memory.learning.summaries import summarise
from memory.locking import memory_lock
from memory.models import Distillation, Utterance
from memory.preferences import memory_mode
from memory.transcript import withhold
from memory.vetoes import is_vetoed

logger = logging.getLogger(__name__)

GAME_LASTS = 40  # messages for which make-believe is taken to go on, unless the user ends it


def request_distillation(user: Any, conversation_id: int, *, whole: bool = False, at_once: bool = True) -> None:
    """`whole` takes in imported messages too. Unless `at_once`, it waits some seconds for the next sweep."""
    (job_id,) = one_row(
        "INSERT INTO memory_distillation AS job (user_id, conversation_id, whole, status, error, attempts) VALUES (%s, %s, %s, 'queued', '', 0) "
        "ON CONFLICT (conversation_id) DO UPDATE SET whole = job.whole OR excluded.whole, status = 'queued', error = '', attempts = 0, "
        "claim = NULL, heartbeat_at = now() RETURNING id",
        user.pk,
        conversation_id,
        whole,
    )
    if at_once:
        enqueue(Distillation(pk=job_id))


def is_distilled(conversation_id: int) -> bool:
    return not Distillation.objects.filter(conversation_id=conversation_id, status__in=UNFINISHED).exists()


def distill(job: Distillation, lease: Lease) -> None:
    user = job.user
    if memory_mode(user) != "off":
        said = Utterance.objects.filter(user=user, conversation_id=job.conversation_id).defer("vector", "terms")
        waiting = said.filter(role="user", distilled=False, learnable=True).order_by("message_id")
        waiting = waiting if job.whole else waiting.filter(imported=False)
        while utterance := waiting.first():
            before = list(said.filter(message_id__lt=utterance.message_id).order_by("-message_id")[:GAME_LASTS])
            _learn_from(user, utterance, before[::-1])
        try:
            index_user(user.pk, conversation_id=job.conversation_id)
            if job.whole or not said.filter(imported=True).exists():
                summarise(user, job.conversation_id, distilling_model())
        except ModelError as error:
            if not error.permanent:
                raise JobPostponed(str(error)) from error
            logger.warning("A conversation stays without a summary: %s", error)
    with lease.finishing():
        pass


def _learn_from(user: Any, utterance: Utterance, before: list[Utterance]) -> None:
    order = order_from(user, utterance.text)
    if not (order and order.action.startswith("forget")) and is_vetoed(utterance.text, thoroughly=True):
        withhold(user, [utterance.message_id])
        return
    acting = False
    for earlier in [*before, utterance]:
        acting = still_acting(acting, earlier.text) if earlier.role == "user" else acting
    proposals = []
    if not (acting or order):
        proposals = _proposals(user, utterance, before[-1].text if before and before[-1].role == "assistant" else "")
    with memory_lock(user.pk):
        if store.mark_distilled(utterance):  # false if its words changed, or another run was quicker
            if order:
                carry_out(user, order, utterance)
            for proposal in proposals or (() if acting or order else corrected(user, utterance)):
                reconcile(user, proposal, utterance)


def _proposals(user: Any, utterance: Utterance, assistant_said: str) -> list[Proposal]:
    """What the grammar finds, and then what a model makes of the rest."""
    today = timezone.localdate(utterance.said_at, user.zone)
    found = Extraction(utterance.text, today, assistant_said).run()
    proposals = found.proposals
    release_connection()
    try:
        if is_large(model := distilling_model()):
            proposals += read_again(model, [one for one in found.unread if one in utterance.open_text], today)
    except ModelError as error:
        logger.warning("Learning without the model's second reading: %s", error)
    try:
        proposals += told_in_other_words(
            [one for one in found.left_over if all(one not in p.quote for p in proposals)], today
        )
    except ModelError as error:
        logger.warning("Learning by the grammar alone: %s", error)
    return proposals
