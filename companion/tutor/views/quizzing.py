"""Taking a quiz."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from fsrs import Rating

from common.access import UserRequest
from common.errors import Refused
from common.text import clean_text
from companion.care.crisis import is_of_concern
from companion.chat import sending, thread
from companion.chat.conversations import message_of, start_conversation
from companion.tutor import quizzes
from companion.tutor.models import Attempt
from companion.tutor.teaching import is_an_aside
from memory.privacy.secrets import without_secrets
from rag.access import readable_documents
from rag.viewer import viewer_panel

RATINGS = {rating.name.lower(): rating for rating in Rating}
Result = Attempt.Result


@require_safe
@login_required
def quiz(request: UserRequest, quiz_id: int) -> HttpResponse:
    found = get_object_or_404(request.user.quizzes, pk=quiz_id)
    attempts = list(_attempts(request).filter(quiz=found))
    current = next((one for one in attempts if not one.result), None)
    marked = [one for one in attempts if one.result in (Result.RIGHT, Result.WRONG)]
    context = {
        "quiz": found,
        "attempts": attempts,
        "marked": len(marked),
        "right": sum(one.result == Result.RIGHT for one in marked),
    }
    return render(request, "tutor/quiz.html", context | (_card(request, current) if current else {}))


@require_POST
@login_required
def answer(request: UserRequest, attempt_id: int) -> HttpResponse:
    attempt = get_object_or_404(_attempts(request), pk=attempt_id, quiz__isnull=False)
    action, response = request.POST.get("action", ""), clean_text(request.POST.get("response", "")).strip()[:1000]
    typed = attempt.kind != Attempt.Kind.CHOICE and bool(response)
    if action == "ask" or (typed and not action and (is_an_aside(response) or is_of_concern(response))):
        return _ask_aside(request, attempt, response)
    if action == "hint":
        Attempt.objects.filter(pk=attempt.pk, result="").update(hinted=True)
        attempt.refresh_from_db()
    elif action in (Result.RIGHT, Result.WRONG):
        quizzes.overrule(attempt, action)
    elif action in ("skip", "dispute"):
        quizzes.settle(attempt, Result.SKIPPED if action == "skip" else Result.DISPUTED)
    elif attempt.kind == Attempt.Kind.CARD and action in RATINGS:
        quizzes.settle(attempt, Result.WRONG if action == "again" else Result.RIGHT, rating=RATINGS[action])
        return HttpResponse(headers={"HX-Refresh": "true"})
    elif attempt.kind != Attempt.Kind.CARD:
        if not response:
            raise Refused(_("Give an answer first, or skip the question."))
        quizzes.settle(
            attempt, Result.RIGHT if quizzes.is_right(attempt, response) else Result.WRONG, without_secrets(response)
        )
    return render(request, "tutor/card.html", _card(request, attempt) | {"turned": action == "turn", "typed": response})


@require_safe
@login_required
def aside(request: UserRequest, message_id: int) -> HttpResponse:
    message = message_of(request.user, message_id)
    entry = next(iter(thread.entries(message.conversation, after=message.pk - 1, up_to=message.pk)), None)
    unfinished = entry and entry.reply and entry.reply.unfinished
    return render(request, "tutor/aside.html", {"entry": entry, "waiting_for": unfinished and message.pk})


@require_safe
@login_required
def source(request: UserRequest, attempt_id: int) -> HttpResponse:
    question = get_object_or_404(_attempts(request).exclude(result=""), pk=attempt_id).question
    assert question
    return viewer_panel(request, question.topic.document_id, question.page, question.quote)


def _attempts(request: UserRequest) -> QuerySet[Attempt]:
    readable = request.user.attempts.filter(
        question__isnull=False, topic__document__in=readable_documents(request.user)
    )
    return readable.select_related("question__topic__document", "quiz").order_by("pk")


def _card(request: UserRequest, attempt: Attempt) -> dict[str, Any]:
    ids = list(_attempts(request).filter(quiz=attempt.quiz).values_list("pk", flat=True))
    hint = quizzes.hint_for(attempt) if attempt.hinted else ""
    return {
        "attempt": attempt,
        "question": attempt.question,
        "hint": hint,
        "number": ids.index(attempt.pk) + 1,
        "total": len(ids),
    }


def _ask_aside(request: UserRequest, attempt: Attempt, text: str) -> HttpResponse:
    """It is answered in a chat of the quiz's own, and the question stays open."""
    assert attempt.quiz
    if not attempt.quiz.conversation:
        attempt.quiz.conversation = start_conversation(request.user)
        attempt.quiz.save(update_fields=["conversation"])
    response = render(request, "tutor/aside.html", {"waiting_for": sending.send(attempt.quiz.conversation, text).pk})
    response["HX-Retarget"], response["HX-Reswap"] = "#aside", "outerHTML"
    return response
