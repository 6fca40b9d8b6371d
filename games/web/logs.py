"""Request ids, and log lines that a machine can read."""

import json
import logging
import re
import time
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime

from django.http import HttpRequest, HttpResponseBase

access_log = logging.getLogger("fairhouse.access")

_request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_USABLE_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Django logs a failed request after the middleware has returned, but passes the request.
        request = getattr(record, "request", None)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": _request_id.get() or getattr(request, "request_id", None),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


class RequestLogMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        offered = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = offered if _USABLE_ID.fullmatch(offered) else uuid.uuid4().hex
        request.request_id = request_id  # type: ignore[attr-defined]
        token = _request_id.set(request_id)
        started = time.perf_counter()
        try:
            response = self.get_response(request)
            response["X-Request-ID"] = request_id
            if access_log.isEnabledFor(logging.INFO):
                _log_request(request, response, time.perf_counter() - started)
            return response
        finally:
            _request_id.reset(token)


def _log_request(request: HttpRequest, response: HttpResponseBase, seconds: float) -> None:
    # The route's pattern, not the path: a path can hold a password-reset token.
    route = f"/{request.resolver_match.route}" if request.resolver_match else None
    fields = {
        "method": request.method,
        "route": route,
        "status": response.status_code,
        "milliseconds": round(seconds * 1000, 1),
        "address": request.META.get("REMOTE_ADDR"),
    }
    access_log.info(
        "%s %s %s", request.method, route or "-", response.status_code, extra={"fields": fields}
    )
