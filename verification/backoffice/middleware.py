from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse

from games.core.refusals import Code, Refusal
from games.web.errors import API_PREFIX, refusal_response
from games.web.middleware import Middleware

_OPEN_VIEWS = {"admin:second_factor", "admin:logout", "healthz", "readyz"}


class StaffSecondFactorMiddleware(Middleware):
    """Keeps a staff session that has given only a password from every view but the code's."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponseBase | None:
        if not settings.FAIRHOUSE_STAFF_TOTP or settings.SESSION_COOKIE_NAME not in request.COOKIES:
            return None
        in_api = request.path.startswith(API_PREFIX)
        if in_api and request.headers.get("Authorization", "").lower().startswith("token "):
            # The token speaks for this request, so the session is neither read nor trusted.
            request.user = AnonymousUser()
            return None
        if not _owes_a_code(request):
            return None
        if in_api:
            detail = f"Enter your authenticator's code first, at {reverse('admin:second_factor')}."
            return refusal_response(request, Refusal(Code.FORBIDDEN, detail))
        query = urlencode({"next": request.get_full_path()})
        return HttpResponseRedirect(f"{reverse('admin:second_factor')}?{query}")


def _owes_a_code(request: Any) -> bool:
    if request.resolver_match.view_name in _OPEN_VIEWS:
        return False
    return bool(request.user.is_staff and not request.user.is_verified())
