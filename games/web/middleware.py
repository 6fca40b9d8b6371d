"""What every request passes before it reaches a view."""

import ipaddress
import logging
import select
from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.http import HttpRequest, HttpResponseBase, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

from games.core.refusals import Code, Refusal
from games.web.errors import as_outage, refusal_response

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 256 * 2**10
_MAX_DRAINED_BYTES = 64 * 2**20
_PROBES = ("/healthz", "/readyz")

View = TypeVar("View")


def accepts_body_up_to(limit_bytes: int) -> Callable[[View], View]:
    """Gives a view function or class its own limit in place of `MAX_BODY_BYTES`."""

    def mark(view: Any) -> Any:
        view.max_body_bytes = limit_bytes
        return view

    return mark


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)


class ClientAddressMiddleware(Middleware):
    """Takes the address that our outermost proxy saw. Anything left of it is the client's claim."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if proxies := settings.FAIRHOUSE_PROXY_COUNT:
            hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
            try:
                request.META["REMOTE_ADDR"] = str(ipaddress.ip_address(hops[-proxies].strip()))
            except (IndexError, ValueError):
                logger.debug("No usable X-Forwarded-For; keeping the peer's address.")
        return self.get_response(request)


class HostAndSlashMiddleware(CommonMiddleware):
    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        # A load balancer probes by address, which is not among the allowed hosts.
        return None if request.path in _PROBES else super().process_request(request)

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        # A client follows a redirect with a GET, and its body would be lost without a word.
        return request.method in ("GET", "HEAD") and super().should_redirect_with_slash(request)


class InputLimitsMiddleware(Middleware):
    """Refuses what no view should have to think about, before anything reads the body."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponseBase | None:
        limit = getattr(getattr(view, "view_class", view), "max_body_bytes", MAX_BODY_BYTES)
        declared = request.META.get("CONTENT_LENGTH") or ""
        size = int(declared) if declared.isdecimal() else 0
        if size > limit:
            _drain(request, size)
            detail = f"The request body has {size:,} bytes; the limit is {limit:,}."
            return refusal_response(request, Refusal(Code.TOO_LARGE, detail))
        if not declared and "HTTP_TRANSFER_ENCODING" in request.META:
            detail = "Send the body with a Content-Length header, not in chunks."
        elif "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            detail = "The address holds a NUL character."
        else:
            return None
        return refusal_response(request, Refusal(Code.INVALID_REQUEST, detail))


class RefusalMiddleware(Middleware):
    """Answers a Refusal that a page left uncaught, and a database outage, in place of a 500."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        _drop_dead_connection()
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        refusal = error if isinstance(error, Refusal) else as_outage(error)
        return refusal_response(request, refusal) if refusal else None


class AdminPolicyMiddleware(Middleware):
    """The admin theme needs `eval` and inline styles; no other page gets them."""

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if request.path.startswith("/admin/"):
            relaxed = {"script-src": ["'unsafe-eval'"], "style-src": ["'unsafe-inline'"]}
            response._csp_update = relaxed  # type: ignore[attr-defined]
        return response


def _drain(request: HttpRequest, size: int) -> None:
    # A client that is cut off in mid-upload sees a broken connection, not our explanation.
    if size <= _MAX_DRAINED_BYTES:
        while request.read(2**16):
            pass


def _drop_dead_connection() -> None:
    # An idle PostgreSQL socket has something to read only if the server hung up. Looking costs no
    # round trip, unlike CONN_HEALTH_CHECKS, and spares each thread a failure after a restart.
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "postgresql" and connection.connection and connection.autocommit:
        socket = select.poll()
        socket.register(connection.connection.fileno(), select.POLLIN)
        if socket.poll(0):
            connection.close()
