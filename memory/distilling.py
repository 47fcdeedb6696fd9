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
from memory.indexing import index_user
from memory.learning.messages import learn_from, readable
from memory.learning.realness import asks_to_keep
from memory.learning.summaries import summarise_now
from memory.models import Distillation, Preferences, Utterance, UtteranceQuerySet
from memory.preferences import memory_mode
from memory.privacy.exclusions import is_excluded
from memory.privacy.screening import blank_secret, screen
from memory.privacy.second_look import gives_a_secret
from memory.transcript import withhold


def distill(job: Distillation, lease: Lease) -> None:
    asker = Asker(distilling_model())
    try:
        screen(job.user_id, conversation_id=job.conversation_id, background=True)
        while source := _waiting(job, asker).first():
            _read(job.user, asker, source)
            lease.advance()  # ends the run if it was stopped
        index_user(job.user_id, conversation_id=job.conversation_id)
        if job.whole and memory_mode(job.user) == Preferences.Mode.ON:
            summarise_now(asker, job.user_id, job.conversation_id)
    except ModelError as error:
        if error.permanent:
            raise JobFailed(str(error)) from error
        raise JobPostponed(str(error)) from error
    with lease.finishing():
        job.refresh_from_db(fields=["whole"])
        if _waiting(job, asker).exists():
            requeue(job)


def _waiting(job: Distillation, asker: Asker) -> UtteranceQuerySet:
    waiting = readable(job.user, asker).filter(conversation_id=job.conversation_id).order_by("message_id")
    mode = memory_mode(job.user)
    if mode == Preferences.Mode.OFF:
        return waiting.none()
    if job.whole and mode == Preferences.Mode.ON:
        return waiting
    return waiting.filter(imported=False)


def _read(user: User, asker: Asker, source: Utterance) -> None:
    command = "none"
    if 0 < len(source.text) <= labels.LONGEST_TEXT:
        command = commands.verdict(labels.scores(commands.classifier, [source.text], background=True)[0])
    if command in commands.FORGETTING and carry_out(asker, source, command):
        Utterance.objects.filter(pk=source.pk).update(distilled=True)
    elif source.text and is_excluded(source.text, thoroughly=True):
        withhold(user, [source.message_id])
    elif gives_a_secret(asker, source.text):
        blank_secret(source)
    else:
        asked_to = command == "remember" and asks_to_keep(asker, source.text)
        learn_from(user, asker, source, asked_to=asked_to)
