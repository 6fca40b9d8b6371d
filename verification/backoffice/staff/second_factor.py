"""The page where staff enrol an authenticator, and afterwards enter its code."""

from base64 import b32encode
from textwrap import wrap
from typing import Any

import django_otp
import segno
from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import logout
from django.contrib.auth.views import RedirectURLMixin, redirect_to_login
from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.generic import FormView

from games.core.refusals import Refusal
from verification.backoffice.staff.authenticators import check_code, device_for_sign_in
from verification.backoffice.staff.sign_ins import STAFF_SESSION_SECONDS, record_failed_sign_in

_OFFERED = "offered_authenticator"
_PASSED = "passed_second_factor"


class CodeForm(forms.Form):
    code = forms.RegexField(
        r"^[0-9]{3} ?[0-9]{3}$",
        strip=True,
        label="Six-digit code",
        error_messages={"invalid": "A code has six digits."},
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}
        ),
    )


@method_decorator([never_cache, sensitive_post_parameters()], name="dispatch")
class SecondFactorView(RedirectURLMixin, FormView):
    form_class = CodeForm
    template_name = "backoffice/second_factor.html"
    next_page = "admin:index"

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        member = request.user
        if member.is_staff and (member.is_verified() or not settings.FAIRHOUSE_STAFF_TOTP):
            return HttpResponseRedirect(self.get_success_url())
        if request.session.get(_PASSED):
            # Its device has been reset. A session on a lost phone must not enrol the next one.
            logout(request)
        if not request.user.is_staff:
            return redirect_to_login(self.get_success_url(), reverse("admin:login"))
        self.device = device_for_sign_in(
            staff_id=member.pk, offered_id=request.session.get(_OFFERED)
        )
        request.session[_OFFERED] = self.device.pk
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = admin.site.each_context(self.request) | super().get_context_data(**kwargs)
        if self.device.confirmed:
            return context | {"title": "Enter your code"}
        return context | {
            "title": "Set up your authenticator",
            "qr_code": segno.make(self.device.config_url).svg_data_uri(scale=4, light="#fff"),
            "key": " ".join(wrap(b32encode(self.device.bin_key).decode(), 4)),
        }

    def form_valid(self, form: CodeForm) -> HttpResponse:
        try:
            right = check_code(device=self.device, code=form.cleaned_data["code"].replace(" ", ""))
        except Refusal as refusal:
            form.add_error("code", refusal.detail)
            return self.render_to_response(self.get_context_data(form=form), status=429)
        if not right:
            record_failed_sign_in(
                member=self.device.user, reason="wrong code", request=self.request
            )
            form.add_error("code", "That code is wrong or was used already. Try the next one.")
            return self.form_invalid(form)
        session = self.request.session
        session.cycle_key()
        session.set_expiry(STAFF_SESSION_SECONDS)
        session[_PASSED] = True
        django_otp.login(self.request, self.device)
        return super().form_valid(form)
