"""The admin site. Django loads it before the models, so it imports them only when it needs them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from unfold.sites import UnfoldAdminSite

from games.web.throttles import client_address, throttle


class BackOfficeSite(UnfoldAdminSite):
    index_title = "Dashboard"
    login_template = "backoffice/login.html"
    index_template = "backoffice/dashboard.html"

    def extra_urls(self) -> list[URLPattern]:
        from verification.backoffice.staff.second_factor import SecondFactorView

        return [path("second-factor/", SecondFactorView.as_view(), name="second_factor")]

    def app_index(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """The sidebar is arranged by job; which app holds a model means nothing to staff."""
        return redirect("admin:index")

    def search(self, request: Any, extra_context: Any = None) -> HttpResponse:
        """The theme's finder of pages. They fit on one page, and it crashes on any other number."""
        request.GET = request.GET.copy()
        request.GET.pop("page", None)
        return super().search(request, extra_context)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from verification.backoffice.staff.sign_ins import STAFF_SESSION_SECONDS

        if request.method == "POST":
            throttle("sign_in", client_address(request))
        response = super().login(request, extra_context)
        if request.method == "POST" and request.user.is_staff:
            request.session.set_expiry(STAFF_SESSION_SECONDS)
        return response

    def password_change(self, request: Any, extra_context: Any = None) -> Any:
        from verification.backoffice.staff.own_password import OwnPasswordView

        return OwnPasswordView.as_view(extra_context=self.each_context(request))(request)
