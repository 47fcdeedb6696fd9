"""Drafting, editing and publishing an assignment."""

import random
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from common import audit, jobs
from common.asking import Asker
from common.errors import Refused
from common.leases import Lease
from companion.accounts.models import User
from companion.classes.access import require_open
from companion.classes.models import Assignment, Classroom, Drafting, Item
from companion.tutor import work
from companion.tutor.models import Question, Topic
from companion.tutor.questions.supply import SORTS, write_question
from companion.tutor.topics import passages_of, readable_topics, refresh

MOST_ITEMS = 50


def topics_for(teacher: User, classroom: Classroom) -> QuerySet[Topic]:
    """Only those that the whole class can read too."""
    refresh(classroom.collection.documents.all())
    topics = readable_topics(teacher)
    return topics.filter(document__collection=classroom.collection) | topics.filter(
        document__collection__restricted=False
    )


@transaction.atomic
def start_drafting(teacher: User, assignment: Assignment, topics: Sequence[Topic], count: int) -> None:
    work.require_budget(teacher)
    drafting = Drafting.objects.create(user=teacher, assignment=assignment, title=assignment.title, total=count)
    drafting.topics.set(topics)
    jobs.enqueue(drafting)


def draft(drafting: Drafting, lease: Lease) -> None:
    """The topics take turns. Each question is saved as it comes, so the teacher can begin to review at once."""
    topics = list(readable_topics(drafting.user).filter(pk__in=drafting.topics.all()))
    while drafting.done < drafting.total and topics:
        topic = topics[drafting.done % len(topics)]
        with work.working_on(drafting, lease) as asker:
            item = _item_on(topic, drafting, asker)
        if not item:
            topics.remove(topic)
            continue
        with transaction.atomic():
            drafting.done += 1
            lease.advance(done=drafting.done, error="")
            item.save()
    if drafting.done < drafting.total:
        raise jobs.JobFailed(_("Those topics gave no more sound questions. You can add your own."))
    lease.held().delete()


@transaction.atomic
def save_item(item: Item, wrong_options: Sequence[str]) -> None:
    _require_editable(item)
    if not item.pk and item.assignment.items.count() >= MOST_ITEMS:
        raise Refused(_("An assignment may have 50 questions at most."))
    item.options = [item.key, *wrong_options] if wrong_options else []
    random.shuffle(item.options)
    item.save()


@transaction.atomic
def delete_item(item: Item) -> None:
    _require_editable(item)
    item.delete()


@transaction.atomic
def publish(teacher: User, assignment: Assignment) -> None:
    """Drafting ends, so that students get no question that the teacher has not seen."""
    require_open(assignment.classroom)
    Drafting.objects.filter(assignment=assignment).delete()
    if not assignment.items.exists():
        raise Refused(_("Add a question first."))
    assignment.published = True
    assignment.save(update_fields=["published"])
    audit.record(teacher, "Published an assignment", f"{assignment.classroom}: {assignment}")


def _require_editable(item: Item) -> None:
    require_open(item.assignment.classroom)
    if item.pk:
        Item.objects.select_for_update().filter(pk=item.pk).exists()  # holds back an answer that is just arriving
        if item.answers.exists():
            raise Refused(_("Students have answered this question, so it cannot change. You can overrule their marks."))


def _item_on(topic: Topic, drafting: Drafting, asker: Asker) -> Item | None:
    """A new question leaves the stock that students practise on, since they would see its key there."""
    assignment = drafting.assignment
    if written := write_question([list(passages_of(topic))], drafting.done, asker):
        item = _copy_of(written, topic, assignment)
        written.delete()
        return item
    stock = topic.questions.filter(sort__in=SORTS).exclude(text__in=assignment.items.values("text"))
    question = stock.first()
    return _copy_of(question, topic, assignment) if question else None


def _copy_of(question: Question, topic: Topic, assignment: Assignment) -> Item:
    page = _(", page %(page)s") % {"page": question.page} if question.page else ""
    return Item(
        assignment=assignment,
        topic=topic.title,
        text=question.text,
        key=question.key,
        options=question.options,
        quote=question.quote,
        source=topic.document.name + page,
    )
