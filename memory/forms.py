from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from typing import NotRequired, TypedDict

from django import forms
from django.db.models import Model
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.users import User
from memory.editing import MAX_TEXT
from memory.models import Memory

LAST_DAY = date(9000, 1, 1)  # a later one could overflow in another time zone


class MemoryDetails(TypedDict):
    """All but the text, as `update_memory` takes them."""

    kind: str
    tags: list[str]
    pinned: bool
    local_only: bool
    persona_id: int | None
    expires_at: NotRequired[datetime | None]


class MemoryForm(forms.Form):
    text = forms.CharField(
        label=_("Memory"), max_length=MAX_TEXT, widget=forms.Textarea({"rows": 2, "dir": "auto", "autofocus": True})
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=Memory.Kind)
    tags = forms.CharField(label=_("Tags, with commas between"), required=False)
    expires_on = forms.DateField(
        label=_("Use until"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    persona_id = forms.TypedChoiceField(label=_("Known to"), coerce=int, empty_value=None, required=False)
    pinned = forms.BooleanField(label=_("Pinned"), required=False, help_text=_("Given to every reply."))
    local_only = forms.BooleanField(label=_("Local only"), required=False, help_text=_("Never sent to a remote model."))

    personas_of: Callable[[User], Iterable[Model]] = staticmethod(lambda user: ())  # set by the layer that has them

    def __init__(self, data: QueryDict | None, memory: Memory) -> None:
        self.memory = memory
        initial = {name: getattr(memory, name) for name in ("text", "kind", "pinned", "local_only", "persona_id")}
        initial["tags"] = ", ".join(memory.tags)
        initial["expires_on"] = memory.expires_at and timezone.localdate(memory.expires_at)
        super().__init__(data, initial=initial, auto_id=f"memory-{memory.pk}-%s")
        only = [(persona.pk, _("Only %(name)s") % {"name": persona}) for persona in self.personas_of(memory.user)]
        self.fields["persona_id"].choices = [("", _("Every persona")), *only]  # type: ignore[attr-defined]

    def details(self) -> MemoryDetails:
        given = self.cleaned_data
        details = MemoryDetails(
            kind=given["kind"],
            tags=given["tags"].split(","),
            pinned=given["pinned"],
            local_only=given["local_only"],
            persona_id=given["persona_id"],
        )
        if "expires_on" in self.changed_data:
            details["expires_at"] = _end_of(given["expires_on"])
        return details


def _end_of(day: date | None) -> datetime | None:
    if day is None:
        return None
    return timezone.make_aware(datetime.combine(min(day, LAST_DAY), time.max))
