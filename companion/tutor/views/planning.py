"""Exam plans."""

import io
from contextlib import suppress

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from common.access import UserRequest
from common.downloads import download
from common.errors import Refused
from common.forms import numbers_in
from companion.tutor.forms import PlanForm
from companion.tutor.models import Plan
from companion.tutor.plans import as_calendar, schedule_of
from companion.tutor.questions.preparing import start_preparing
from companion.tutor.topics import by_document, readable_topics, refresh
from rag.access import readable_documents

MOST_TOPICS = 900  # that the form lists; Django takes a thousand fields
MOST_PLANS = 20
DAYS_PREPARED = 2


@require_safe
@login_required
def plans(request: UserRequest) -> HttpResponse:
    shown = [(plan, schedule_of(plan)) for plan in request.user.plans.order_by("exam_on")]
    return render(request, "tutor/plans.html", {"plans": shown, "today": timezone.localdate()})


@require_http_methods(["GET", "POST"])
@login_required
def edit(request: UserRequest, plan_id: int | None = None) -> HttpResponse:
    user = request.user
    plan = Plan(user=user) if plan_id is None else get_object_or_404(user.plans, pk=plan_id)
    if plan.pk and "remove" in request.POST:
        plan.delete()
        return redirect("plans")
    if not plan.pk and user.plans.count() >= MOST_PLANS:
        raise Refused(_("You may keep 20 plans. Remove an old one first."))

    refresh(readable_documents(user))
    topics = readable_topics(user)
    form = PlanForm(request.POST if request.method == "POST" else None, instance=plan)
    chosen = set(plan.topics.values_list("pk", flat=True)) if plan.pk else set()
    if form.is_bound:
        ticked = Q(pk__in=numbers_in(request.POST, "topics")) | Q(document__in=numbers_in(request.POST, "documents"))
        ticked |= Q(document__collection__in=numbers_in(request.POST, "collections"))
        chosen = set(topics.filter(ticked).values_list("pk", flat=True))
        if not chosen:
            form.add_error(None, _("Choose at least one topic."))
        if form.is_valid():
            _save(form, chosen)
            return redirect("plans")
    listed = topics.select_related("document__collection").order_by(
        "document__collection", "document__name", "position"
    )
    context = {"form": form, "documents": list(by_document(listed[:MOST_TOPICS]).items()), "chosen": chosen}
    return render(request, "tutor/plan_form.html", context)


@require_safe
@login_required
def calendar(request: UserRequest, plan_id: int) -> HttpResponseBase:
    plan = get_object_or_404(request.user.plans, pk=plan_id)
    events = as_calendar(plan, request.build_absolute_uri(reverse("plans")))
    return download(request, io.BytesIO(events), "exam-plan.ics", "text/calendar; charset=utf-8")


@transaction.atomic
def _save(form: PlanForm, topic_ids: set[int]) -> None:
    plan = form.save()
    plan.topics.set(topic_ids)
    soon = [task.topic for day in schedule_of(plan).days[:DAYS_PREPARED] for task in day.tasks]
    with suppress(Refused):  # the plan holds without it, and its quizzes write their own questions
        start_preparing(plan.user, plan.title, list(dict.fromkeys(soon)))
