"""Turns a conversation into memories, in the background. While a model is away, it waits."""

from common.asking import Asker
from common.chat_models import distilling_model
from common.jobs import JobFailed, JobPostponed, requeue
from common.leases import Lease
from common.users import User
from inference.errors import ModelError
from memory import labels
from memory.classifiers import commands
from memory.forgetting.requests import carry_out
from memory.indexing import index_memories, index_user
from memory.learning.proposals import proposals_in
from memory.learning.realness import asks_to_keep
from memory.learning.reconciling import fit_of, store
from memory.learning.summaries import summarise_now
from memory.locking import memory_lock
from memory.models import Distillation, Memory, Preferences, Reach, Utterance, UtteranceQuerySet
from memory.preferences import memory_mode
from memory.privacy import reach
from memory.privacy.screening import blank_secret, screen
from memory.privacy.second_look import gives_a_secret
from memory.privacy.vetoes import is_vetoed
from memory.transcript import withhold


def distill(job: Distillation, lease: Lease) -> None:
    asker = Asker(distilling_model())
    try:
        screen(job.user_id, conversation_id=job.conversation_id, background=True)
        while source := _waiting(job, asker).first():
            _read(job.user, asker, source)
            lease.save()  # ends the run if it was stopped
        index_user(job.user_id, conversation_id=job.conversation_id)
        if job.whole and memory_mode(job.user) == Preferences.Mode.ON:
            summarise_now(asker, job.user_id, job.conversation_id)
    except ModelError as error:
        raise (JobFailed if error.permanent else JobPostponed)(str(error)) from error
    with lease.finishing():
        job.refresh_from_db(fields=["whole"])
        if _waiting(job, asker).exists():
            requeue(job)


def learn_from(user: User, asker: Asker, source: Utterance, *, asked_to: bool = False) -> list[Memory]:
    """The memories that now hold what the message says. Raises ModelError."""
    before = Utterance.objects.filter(user=user, conversation_id=source.conversation_id, hidden=False)
    last = before.filter(message_id__lt=source.message_id).light().order_by("message_id").last()
    assistant_said = last.open_text if last and last.role == "assistant" else ""
    if proposals := proposals_in(asker, source, assistant_said, asked_to=asked_to):
        index_memories(user.pk, background=asker.background)
    fits = [fit_of(asker, proposal, source) for proposal in proposals]

    origin = Memory.Source.ASKED if asked_to else Memory.Source.LEARNED
    with memory_lock(user.pk):
        unchanged = Utterance.objects.filter(pk=source.pk, text=source.text, reach=source.reach, hidden=False)
        # Nothing is stored if it was withheld meanwhile, or if another run was quicker.
        if asker.cancellation.cancelled or not unchanged.filter(distilled=False).update(distilled=True):
            return []
        kept = [store(proposal, fit, source, origin) for proposal, fit in zip(proposals, fits, strict=True)]
        if any(memory.reach != Reach.OPEN or memory.sensitive_topic for memory in kept):
            reach.refresh(user.pk, everything=True)
        return kept


def readable(user: User, asker: Asker) -> UtteranceQuerySet:
    """The user's messages that learning has yet to read, and may."""
    farthest = Reach.CONVERSATION if asker.model.remote else Reach.LOCAL_MODEL
    unread = Utterance.objects.filter(user=user, role="user", distilled=False, screened=True, hidden=False)
    return unread.filter(learnable=True, limit=Reach.OPEN, reach__lte=farthest).light()


def _waiting(job: Distillation, asker: Asker) -> UtteranceQuerySet:
    waiting = readable(job.user, asker).filter(conversation_id=job.conversation_id).order_by("message_id")
    mode = memory_mode(job.user)
    if mode == Preferences.Mode.OFF:
        return waiting.none()
    return waiting if job.whole and mode == Preferences.Mode.ON else waiting.filter(imported=False)


def _read(user: User, asker: Asker, source: Utterance) -> None:
    command = "none"
    if 0 < len(source.text) <= labels.LONGEST_TEXT:
        command = commands.verdict(labels.scores(commands.classifier, [source.text], background=True)[0])
    if command in commands.FORGETTING and carry_out(asker, source, command):
        Utterance.objects.filter(pk=source.pk).update(distilled=True)
    elif source.text and is_vetoed(source.text, thoroughly=True):
        withhold(user, [source.message_id])
    elif gives_a_secret(asker, source.text):
        blank_secret(source)
    else:
        learn_from(user, asker, source, asked_to=command == "remember" and asks_to_keep(asker, source.text))
