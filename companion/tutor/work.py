"""What the tutor's uses of the chat model share: the budget, stopping, and carrying on."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from common import jobs
from common.asking import Asker
from common.errors import Refused
from common.leases import Lease
from companion.accounts.models import User
from companion.chat.models import Conversation
from companion.ledger.budget import over_budget
from companion.ledger.models import Usage
from companion.providers.choosing import choice_for
from companion.tutor.models import Guide, Preparation, Quiz, StudyJob
from inference.chat import Cancellation
from inference.errors import ModelError
from inference.metering import Metered

MOST_AT_ONCE = 3  # of one user's guides, and of their preparations


@contextmanager
def asking_for(
    user: User, *, background: bool, model_id: int | None = None, cancellation: Cancellation | None = None
) -> Iterator[Asker]:
    """The tokens count against the user's daily budget. Raises Refused once that is spent."""
    require_budget(user)
    choice = choice_for(model_id)
    model = Metered(choice.model, retries=not choice.built_in)
    try:
        yield Asker(model, background, cancellation or Cancellation())
    finally:
        tokens = model.prompt_tokens + model.completion_tokens
        if tokens and User.objects.filter(pk=user.pk).exists():
            Usage.objects.create(user=user, purpose=Usage.Purpose.STUDY, tokens=tokens, failed=False, refused=False)


@contextmanager
def working_on(job: StudyJob, lease: Lease, *, background: bool = True, model_id: int | None = None) -> Iterator[Asker]:
    """For one step of a job. Stop ends its call to the model, and a model that is away makes the job wait."""
    cancellation = Cancellation()
    lease.on_lost = cancellation.cancel
    lease.save()
    try:
        with asking_for(job.user, background=background, model_id=model_id, cancellation=cancellation) as asker:
            yield asker
    except Refused as refusal:
        raise jobs.JobFailed(str(refusal)) from refusal
    except ModelError as error:
        raise job_error(error) from error


def job_error(error: ModelError) -> jobs.JobFailed | jobs.JobPostponed:
    """A job waits for a model that is only away."""
    if error.permanent:
        return jobs.JobFailed(str(error))
    return jobs.JobPostponed(str(error))


def require_budget(user: User) -> None:
    if problem := over_budget(user):
        raise Refused(problem)


def require_room(user: User, kind: type[Guide | Preparation]) -> None:
    if kind.objects.filter(user=user, status__in=jobs.UNFINISHED).count() >= MOST_AT_ONCE:
        raise Refused(_("Three of these are under way already. Wait for one to end, or stop it."))


def stop(job: StudyJob) -> None:
    """What is done so far stays."""
    unfinished = type(job)._base_manager.filter(pk=job.pk, status__in=jobs.UNFINISHED)
    unfinished.update(status=jobs.Job.Status.READY, stopped=True, claim=None, error="")


def carry_on(job: StudyJob) -> None:
    if not job.unfinished:
        if isinstance(job, Guide | Preparation):
            require_room(job.user, type(job))
        jobs.requeue(job, stopped=False)


def apply_action(job: StudyJob, action: str) -> None:
    """What the buttons beside a progress bar do."""
    if action == "stop":
        stop(job)
    elif action == "carry on":
        carry_on(job)
    job.refresh_from_db()


def hold_quizzes_of(conversation: Conversation, **_signal: object) -> None:
    """A temporary chat's quizzes are deleted with it, so no worker may add to them meanwhile."""
    jobs.hold(Quiz.objects.filter(temporary_chat=conversation))
