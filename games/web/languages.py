"""Which language a request is answered in, and the messages that scripts need in it."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from games.web.errors import API_PREFIX
from games.web.middleware import Middleware

_ALWAYS_ENGLISH = ("/admin/", "/odds/")


class LanguageMiddleware(Middleware):
    """Pages follow the switch, then the browser. The API follows only `Accept-Language`."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with translation.override(_language_of(request)):
            response = self.get_response(request)
        patch_vary_headers(response, ["Accept-Language"])
        return response


@cache_control(max_age=60)
def script_messages(request: HttpRequest, language: str) -> HttpResponse:
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return JavaScriptCatalog.as_view(packages=["config"])(request)  # type: ignore[return-value]


def _language_of(request: HttpRequest) -> str:
    if request.path.startswith(_ALWAYS_ENGLISH):
        return settings.LANGUAGE_CODE
    if request.path.startswith(API_PREFIX):
        without_cookies = HttpRequest()
        without_cookies.META = request.META
        request = without_cookies
    return translation.get_language_from_request(request)
