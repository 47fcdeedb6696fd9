from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext_lazy as _

from common.sealing import seal
from companion.providers.models import OfferedModel, Provider, Role


class ProviderForm(forms.ModelForm):
    key = forms.CharField(
        label=_("Key"),
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text=_("Stored encrypted, and never shown again. Left empty, a stored key is kept."),
    )
    field_order = ["name", "kind", "url", "key"]

    class Meta:
        model = Provider
        fields = ["name", "kind", "url", "ours"]
        help_texts = {
            "url": _("Such as https://api.openai.com/v1, https://api.anthropic.com/v1 or http://127.0.0.1:11434")
        }

    def clean_url(self) -> str:
        url = self.cleaned_data["url"].rstrip("/")
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise forms.ValidationError(_("The address must start with http:// or https://."))
        if parts.username or parts.query:
            raise forms.ValidationError(_("Leave keys and passwords out of the address, which is shown."))
        return url.removesuffix("/v1") if self.cleaned_data.get("kind") == Provider.Kind.OLLAMA else url

    def save(self, commit: bool = True) -> Any:
        # A stored key never follows the provider to another address, where whoever changed it could read it.
        if self.cleaned_data["key"] or self.initial.get("url") != self.instance.url:
            self.instance.sealed_key = seal(self.cleaned_data["key"])
        return super().save(commit)


class OfferedModelForm(forms.ModelForm):
    class Meta:
        model = OfferedModel
        fields = ["name", "context_tokens", "uses_tools", "allowed"]
        widgets = {"name": forms.TextInput({"list": "listed-models", "autocomplete": "off"})}

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.provider.offered.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("That model has been added already."))
        return name

    def clean_context_tokens(self) -> int:
        for check in (MinValueValidator(4096), MaxValueValidator(10_000_000)):
            check(self.cleaned_data["context_tokens"])
        return self.cleaned_data["context_tokens"]


def _role(label: Any, help_text: Any, *, kinds: list[str] = Provider.Kind.values) -> forms.ModelChoiceField:
    offered = OfferedModel.objects.filter(provider__kind__in=kinds).select_related("provider")
    return forms.ModelChoiceField(
        offered, label=label, help_text=help_text, required=False, empty_label=_("This installation’s own")
    )


class RolesForm(forms.Form):
    chat = _role(_("Chat"), _("Unless a user picks another."))
    distilling = _role(
        _("Distilling"), _("It reads conversations in the background, without secrets or private matters.")
    )
    embedding = _role(
        _("Embeddings"),
        _("After a change, everything is embedded again while search goes on."),
        kinds=["openai", "ollama"],
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, initial=dict(Role.objects.values_list("name", "model")))

    def save(self) -> None:
        for name, model in self.cleaned_data.items():
            if model:
                Role.objects.update_or_create(name=name, defaults={"model": model})
            else:
                Role.objects.filter(name=name).delete()
