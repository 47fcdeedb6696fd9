"""What the pages' forms share."""

from typing import Any

from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect


def numbers_in(given: QueryDict, name: str) -> list[int]:
    """The field's values that could be ids."""
    return [int(value) for value in given.getlist(name) if value.isdecimal() and len(value) < 19]


def number_in(given: QueryDict, name: str) -> int | None:
    return next(iter(numbers_in(given, name)), None)


def form_dialog(request: HttpRequest, form: ModelForm, *, then: str, **context: Any) -> HttpResponse:
    """Shows the form, saves it or removes its object. `then` names the page to go to afterwards."""
    if "remove" in request.POST and form.instance.pk:
        form.instance.delete()
    elif form.is_valid():
        form.save()
    else:
        return render(request, "form_dialog.html", {"form": form, **context}, status=422 if form.is_bound else 200)
    return HttpResponseClientRedirect(reverse(then))
