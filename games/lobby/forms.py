from datetime import timedelta
from typing import Any, cast

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from games.lobby.accounts import MAX_PASSWORD_LENGTH, MAX_USERNAME_LENGTH
from games.players.models import Period, Player
from games.players.passwords import check_current_password
from games.players.safer_play import LONGEST_BREAK
from games.web.forms import VERBATIM, TypedAmountField

BREAKS = {
    "day": (_("Time-out: 24 hours"), timedelta(days=1)),
    "week": (_("Time-out: 7 days"), timedelta(days=7)),
    "month": (_("Time-out: 30 days"), timedelta(days=30)),
    "half-year": (_("Self-exclusion: 6 months"), timedelta(days=184)),
    "year": (_("Self-exclusion: 1 year"), timedelta(days=366)),
    "five-years": (_("Self-exclusion: 5 years"), LONGEST_BREAK),
}
_PASSWORD_HELP = _("At least 8 characters; not all digits, your name or a common password.")


def _password_field(label: StrOrPromise, *, is_new: bool) -> forms.CharField:
    return forms.CharField(
        label=label,
        strip=False,
        max_length=MAX_PASSWORD_LENGTH,
        help_text=_PASSWORD_HELP if is_new else "",
        widget=forms.PasswordInput({"autocomplete": f"{'new' if is_new else 'current'}-password"}),
    )


class SignInForm(forms.Form):
    username = forms.CharField(
        label=_("Username"),
        max_length=MAX_USERNAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "username", **VERBATIM}),
    )
    password = _password_field(_("Password"), is_new=False)


class SignUpForm(SignInForm):
    password = _password_field(_("Password"), is_new=True)


class NewPasswordForm(forms.Form):
    new_password = _password_field(_("New password"), is_new=True)

    def __init__(self, user: Player, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_new_password(self) -> str:
        validate_password(self.cleaned_data["new_password"], self.user)
        return self.cleaned_data["new_password"]


class ChangePasswordForm(NewPasswordForm):
    current_password = _password_field(_("Current password"), is_new=False)
    field_order = ["current_password"]

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(cast(Player, request.user), *args, **kwargs)
        self.request = request

    def clean_current_password(self) -> None:
        checked = check_current_password(self.request, self.cleaned_data["current_password"])
        if checked is None:
            raise forms.ValidationError(_("That is not your current password."))
        self.user = checked


class LossLimitForm(forms.Form):
    """One period's limit. The page shows three, and saves those that were changed."""

    amount = TypedAmountField(required=False, show_hidden_initial=True)

    def __init__(self, period: Period, data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, prefix=period.value, **kwargs)
        self.period = period

    def has_changed(self) -> bool:
        # Without the hidden copy of what the page showed, an empty field would pass for unchanged.
        return self["amount"].html_initial_name not in self.data or super().has_changed()


class BreakForm(forms.Form):
    length = forms.ChoiceField(
        label=_("Length"), choices=[(name, label) for name, (label, _length) in BREAKS.items()]
    )


class RealityCheckForm(forms.Form):
    minutes = forms.TypedChoiceField(
        label=_("Remind me"),
        required=False,
        coerce=int,
        empty_value=None,
        choices=lambda: [
            ("", _("Never")),
            *(
                (n, gettext("Every %(minutes)s minutes") % {"minutes": n})
                for n in (5, 15, 30, 60, 120)
            ),
        ],
    )
