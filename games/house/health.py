"""What a load balancer and a monitor ask."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from games.house import heartbeats


@never_cache
def alive(request: HttpRequest) -> JsonResponse:
    """This process answers. It asks nothing else, so an outage does not get it restarted."""
    return JsonResponse({"status": "ok"})


@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """The database answers, and beat's heartbeat has lately come through the broker to a worker."""
    try:
        workers = {queue: heartbeats.is_recent(at) for queue, at in heartbeats.last_seen().items()}
    except Error:
        checks = {"database": False}
    else:
        checks = {"database": True, "worker": workers["main"], "odds_worker": workers["odds"]}
    # The odds worker is reported but not required: one long job keeps it silent for minutes.
    is_ready = checks["database"] and checks["worker"]
    body = {"status": "ok" if is_ready else "unavailable", "checks": checks}
    if is_ready:
        return JsonResponse(body)
    return JsonResponse(body, status=503, headers={"Retry-After": "5"})
