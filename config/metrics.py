"""What Prometheus reads at /metrics: this web server's counts, and the state of the house."""

import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import Error, transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from games.house import heartbeats
from games.rounds.betting import round_settled
from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.rounds.rotation import pairs_due_for_reveal
from games.storage import clock
from games.web.errors import REFUSAL_HEADER
from games.web.middleware import PROBES, Middleware
from verification.reconciliation.models import Report, ReportStatus
from verification.reconciliation.reports.overview import unresolved_reports

_NO_GAME = "none"

_this_process = CollectorRegistry()
_rounds = Counter("fairhouse_rounds", "Rounds settled.", ["game"], registry=_this_process)
_refusals = Counter(
    "fairhouse_refusals", "Requests refused.", ["game", "code"], registry=_this_process
)
_latency = Histogram(
    "fairhouse_request_seconds",
    "Time until a reply begins.",
    ["game", "kind"],
    registry=_this_process,
)


class MetricsMiddleware(Middleware):
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not settings.FAIRHOUSE_METRICS_TOKEN:
            raise MiddlewareNotUsed
        super().__init__(get_response)
        round_settled.connect(_count_round)
        for game in GAMES:
            _rounds.labels(game)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = self.get_response(request)
        if request.path not in PROBES:
            # Labels take only values of ours, so no request can put anything into one.
            folder = request.path.removeprefix("/api/v1").removeprefix("/").partition("/")[0]
            game = next((g.name for g in GAMES.values() if folder in (g.name, g.path)), _NO_GAME)
            kind = "action" if request.method == "POST" else "read"
            _latency.labels(game, kind).observe(time.perf_counter() - started)
            if code := response.get(REFUSAL_HEADER):
                _refusals.labels(game, code).inc()
        return response


def _count_round(settled: Round, **_: Any) -> None:
    transaction.on_commit(_rounds.labels(settled.game).inc)


class _HouseState(Collector):
    def collect(self) -> list[Metric]:
        try:
            state = list(_read_state())
        except Error:
            state = []
        return [*state, _gauge("database_up", "1 if the database answers.", bool(state))]


def _read_state() -> Iterator[Metric]:
    now = clock.now()
    ages = {queue: now - at for queue, at in heartbeats.last_seen().items() if at}
    yield _gauges(
        "worker_heartbeat_age_seconds",
        "Since a worker last took beat's heartbeat. Infinite if none ever did.",
        "queue",
        dict.fromkeys(heartbeats.QUEUES, float("inf"))
        | {queue: age.total_seconds() for queue, age in ages.items()},
    )
    due = pairs_due_for_reveal().count()
    yield _gauge("reveals_due", "Retired pairs that wait only for a worker.", due)
    unresolved = unresolved_reports().count()
    yield _gauge("reports_unresolved", "Alarming days that nobody has answered.", unresolved)
    if last := Report.objects.only("ends_at", "status").order_by("date", "version").last():
        age = (now - last.ends_at).total_seconds()
        yield _gauge("last_report_age_seconds", "Since the last reported day ended.", age)
        statuses = {status: float(status == last.status) for status in ReportStatus.values}
        yield _gauges("last_report_status", "1 for that day's status.", "status", statuses)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"fairhouse_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(f"fairhouse_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := settings.FAIRHOUSE_METRICS_TOKEN):
        raise Http404
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(offered.strip(), token):
        advice = "Send Authorization: Bearer, and the value of FAIRHOUSE_METRICS_TOKEN.\n"
        return HttpResponse(advice, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    # `serve` names a folder in which all of one server's processes keep their counts.
    is_shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    counts = MultiProcessCollector(None) if is_shared else _this_process
    text = generate_latest(counts) + generate_latest(_HouseState())
    return HttpResponse(text, CONTENT_TYPE_PLAIN_0_0_4)
