from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.utils.translation import gettext_lazy as _

from companion.accounts.models import SiteSettings, User


@cache
def time_zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": _("That username or password is wrong.")}

    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=typed).values_list("username", flat=True).first() or typed


class JoinForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 8 characters."),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
    )
    again = forms.CharField(
        label=_("Repeat the password"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-time-zone": True}))

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))
        return self.cleaned_data["again"]

    def clean_time_zone(self) -> str:
        zone = self.cleaned_data["time_zone"]
        return zone if zone in dict(time_zones()) else "UTC"


class PreferencesForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=time_zones, help_text=_("“Tomorrow” and “last Tuesday” are counted in it.")
    )

    class Meta:
        model = User
        fields = ["theme", "time_zone"]

    def save(self, commit: bool = True) -> Any:
        self.instance.save(update_fields=self.Meta.fields)
        return self.instance


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What is it for?"), max_length=100)


class SiteForm(forms.ModelForm):
    class Meta:
        model = SiteSettings
        fields = ["helplines", "daily_tokens", "ledger_days"]
        widgets = {"helplines": forms.Textarea({"rows": 3})}


class InvitationForm(forms.Form):
    note = forms.CharField(label=_("Who is it for?"), max_length=100, required=False)
    admin = forms.BooleanField(label=_("Make them an admin"), required=False)
