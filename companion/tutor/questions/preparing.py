"""Writes questions ahead of time, so that a quiz starts at once."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from common import jobs
from common.errors import Refused
from common.leases import Lease
from companion.accounts.models import User
from companion.tutor import work
from companion.tutor.models import Preparation, Topic
from companion.tutor.questions.supply import SORTS, write_question
from companion.tutor.topics import passages_of, readable_topics

EACH_TOPIC = 3


@transaction.atomic
def start_preparing(user: User, title: str, topics: Sequence[Topic]) -> Preparation:
    if not topics:
        raise Refused(_("There is nothing here to write questions on yet."))
    work.require_room(user, Preparation)
    user.preparations.filter(title=title[:200]).exclude(status__in=jobs.UNFINISHED).delete()
    preparation = Preparation.objects.create(user=user, title=title[:200], total=len(topics))
    preparation.topics.set(topics)
    jobs.enqueue(preparation)
    return preparation


def prepare(preparation: Preparation, lease: Lease) -> None:
    topics = list(readable_topics(preparation.user).filter(pk__in=preparation.topics.all()))
    for done, topic in enumerate(topics):
        lease.save(done=done, total=len(topics), error="")
        for written in range(topic.questions.filter(sort__in=SORTS).count(), EACH_TOPIC):
            with work.working_on(preparation, lease) as asker:
                if not write_question([list(passages_of(topic))], done * EACH_TOPIC + written, asker):
                    break
            lease.advance()
    lease.held().delete()
