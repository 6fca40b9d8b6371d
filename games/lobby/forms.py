from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from games.lobby.accounts import MAX_PASSWORD_LENGTH, MAX_USERNAME_LENGTH
from games.players.models import Player
from games.players.safer_play import LONGEST_BREAK
from games.web.forms import VERBATIM, TypedAmountField

BREAKS = {
    "day": ("Time-out: 24 hours", timedelta(days=1)),
    "week": ("Time-out: 7 days", timedelta(days=7)),
    "month": ("Time-out: 30 days", timedelta(days=30)),
    "half-year": ("Self-exclusion: 6 months", timedelta(days=184)),
    "year": ("Self-exclusion: 1 year", timedelta(days=366)),
    "five-years": ("Self-exclusion: 5 years", LONGEST_BREAK),
}
_PASSWORD_HELP = "At least 8 characters, not all digits, and not a common password."


def _password_field(label: str, *, is_new: bool) -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        max_length=MAX_PASSWORD_LENGTH,
        help_text=_PASSWORD_HELP if is_new else "",
        widget=forms.PasswordInput({"autocomplete": f"{'new' if is_new else 'current'}-password"}),
    )


class SignInForm(forms.Form):
    username = forms.CharField(
        max_length=MAX_USERNAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "username", **VERBATIM}),
    )
    password = _password_field("Password", is_new=False)


class SignUpForm(SignInForm):
    password = _password_field("Password", is_new=True)


class NewPasswordForm(forms.Form):
    new_password = _password_field("New password", is_new=True)

    def __init__(self, user: Player, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_new_password(self) -> str:
        validate_password(self.cleaned_data["new_password"], self.user)
        return self.cleaned_data["new_password"]


class ChangePasswordForm(NewPasswordForm):
    current_password = _password_field("Current password", is_new=False)
    field_order = ["current_password"]

    def clean_current_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["current_password"]):
            raise forms.ValidationError("That is not your current password.")


class LossLimitForm(forms.Form):
    amount = TypedAmountField(required=False)


class BreakForm(forms.Form):
    length = forms.ChoiceField(choices=[(name, label) for name, (label, _) in BREAKS.items()])


class RealityCheckForm(forms.Form):
    minutes = forms.TypedChoiceField(
        label="Remind me",
        required=False,
        coerce=int,
        empty_value=None,
        choices=[("", "Never"), *((n, f"Every {n} minutes") for n in (5, 15, 30, 60, 120))],
    )
