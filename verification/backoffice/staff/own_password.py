"""The page where staff change their own password."""

from typing import Any

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.views import PasswordChangeView
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseRedirect
from django.urls import reverse_lazy
from unfold.forms import AdminOwnPasswordChangeForm

from games.house.access import subject_of
from games.house.events import record_event
from games.players.passwords import change_password, check_current_password


class OwnPasswordForm(AdminOwnPasswordChangeForm):
    def __init__(self, request: Any, **options: Any) -> None:
        super().__init__(**options)
        self.request = request

    def clean_old_password(self) -> str:
        """Django's own check would let whoever finds an open session guess without limit."""
        if not check_current_password(self.request, self.cleaned_data["old_password"]):
            raise ValidationError(self.error_messages["password_incorrect"])
        return self.cleaned_data["old_password"]


class OwnPasswordView(PasswordChangeView):
    form_class = OwnPasswordForm
    success_url = reverse_lazy("admin:password_change_done")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def form_valid(self, form: Any) -> HttpResponse:
        # Not the form's own save, which writes every field and could undo a deactivation.
        new, old_hash = form.cleaned_data["new_password1"], form.user.password
        member = change_password(player_id=form.user.pk, password=new, replacing=old_hash)
        if member is None:
            form.add_error(None, "Your password was changed a moment ago. Sign in with that one.")
            return self.form_invalid(form)
        record_event(actor=member, action="staff_password_changed", subject=subject_of(member))
        update_session_auth_hash(self.request, member)
        return HttpResponseRedirect(self.get_success_url())
