"""Choosing what to study, and seeing how it goes."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from common.access import UserRequest
from common.forms import number_in
from companion.accounts.models import User
from companion.chat.conversations import attachment_ids, conversation_of
from companion.chat.models import Citation
from companion.tutor import progress, quizzes, reviews
from companion.tutor.models import Question, Topic
from companion.tutor.preparing import prepare
from rag.access import readable_collections, readable_documents

PREPARING_SECONDS = 2  # for a document that the worker has not reached yet


@require_safe
@login_required
def study(request: UserRequest) -> HttpResponse:
    user, collections = request.user, list(readable_collections(request.user))
    wanted = number_in(request.GET, "collection") or _first_with_questions(user)
    chosen = next((one for one in collections if one.pk == wanted), collections[0] if collections else None)
    page = Paginator(readable_documents(user).filter(collection=chosen or 0).order_by("name"), 20).get_page(
        request.GET.get("page")
    )
    prepare(readable_documents(user).filter(pk__in=[document.pk for document in page]), PREPARING_SECONDS)
    known = progress.masteries(user)
    percent = {one.topic.pk: one.percent for one in known}
    topics = Topic.objects.filter(document__in=list(page)).annotate(
        count=Count("questions", filter=~Q(questions__sort=Question.Sort.HINT))
    )
    listed = [
        (topic, percent.get(topic.pk))
        for topic in topics.filter(count__gt=0).select_related("document").order_by("document__name", "position")
    ]
    context = {"collections": collections, "chosen": chosen, "page": page, "topics": listed}
    return render(request, "tutor/study.html", context | _what_next(request, known))


def _first_with_questions(user: User) -> int | None:
    questions = Question.objects.filter(topic__document__collection=OuterRef("pk")).exclude(sort=Question.Sort.HINT)
    worth_opening = readable_collections(user).filter(Exists(questions)).values_list("pk", flat=True)
    if found := worth_opening.first():
        return found
    prepare(readable_documents(user), PREPARING_SECONDS)
    return worth_opening.first()


@require_safe
@login_required
def progress_page(request: UserRequest) -> HttpResponse:
    known = progress.masteries(request.user)
    page = Paginator(known, 24).get_page(request.GET.get("page"))
    return render(request, "tutor/progress.html", {"page": page} | _what_next(request, known))


@require_POST
@login_required
def start(request: UserRequest) -> HttpResponse:
    user = request.user
    if "due" in request.POST:
        due = reviews.due_today(user).select_related("question__topic__document")[: quizzes.MOST_DUE]
        title, questions = _("Due today"), [review.question for review in due]
    else:
        title, which = _subject(request)
        questions = quizzes.pick(user, which)
    return redirect("quiz", quizzes.start_quiz(user, title, questions, cards="cards" in request.POST).pk)


@require_safe
@login_required
def anki(request: UserRequest) -> HttpResponse:
    """A collection's cards, or else those that the learner has met."""
    if collection := number_in(request.GET, "collection"):
        questions = quizzes.askable(request.user).filter(topic__document__collection=collection)
    else:
        questions = Question.objects.filter(pk__in=reviews.deck(request.user).values("question"))
    headers = {"Content-Disposition": 'attachment; filename="companion-cards.txt"'}
    return HttpResponse(
        reviews.for_anki(questions.order_by("pk")), content_type="text/plain; charset=utf-8", headers=headers
    )


@require_POST
@login_required
def erase(request: UserRequest) -> HttpResponse:
    for rows in (request.user.quizzes, request.user.attempts, request.user.reviews):
        rows.all().delete()
    return HttpResponseClientRefresh()


def _subject(request: UserRequest) -> tuple[str, Q]:
    documents = readable_documents(request.user)
    if pk := number_in(request.POST, "topic"):
        return get_object_or_404(Topic, pk=pk, document__in=documents).title, Q(topic=pk)
    if pk := number_in(request.POST, "document"):
        prepare(documents.filter(pk=pk), PREPARING_SECONDS)
        document = get_object_or_404(documents, pk=pk)
        return document.title or document.name, Q(topic__document=pk)
    if pk := number_in(request.POST, "conversation"):
        chat = conversation_of(request.user, pk)
        cited, attached = (
            Citation.objects.filter(reply__conversation=chat, end__isnull=False),
            attachment_ids(chat.messages.all()),
        )
        prepare(documents.filter(Q(pk__in=cited.values("document")) | Q(pk__in=attached)), PREPARING_SECONDS)
        topics = (
            Question.objects.filter(passage__in=cited.values("passage"))
            .exclude(sort=Question.Sort.HINT)
            .values("topic")
        )
        around = Q(topic__in=topics) if topics.exists() else Q(topic__document__in=cited.values("document"))
        return _("From a chat"), around | Q(topic__document__in=attached)
    collection = get_object_or_404(readable_collections(request.user), pk=number_in(request.POST, "collection") or 0)
    return collection.name, Q(topic__document__collection=collection)


def _what_next(request: UserRequest, known: list[progress.Mastery]) -> dict[str, object]:
    topic = progress.next_topic(request.user, known)
    return {
        "due": reviews.due_today(request.user).count(),
        "next_topic": topic,
        "is_weak": bool(known) and known[0].topic == topic,
    }
