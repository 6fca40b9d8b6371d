from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test import Client as Browser
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.client import Client
from benchmarks.servers import wait_for
from games.house.heartbeats import record_heartbeat
from games.koban.services import cash_out
from games.players.tokens import issue_token
from games.rounds.rotation import rotate_for_house
from games.seeds.models import Cause
from tests.books import RIDES, SPINS, bet
from tests.factories import PlayerFactory
from tests.forms import signed_in
from tests.playing import active_pair, ride
from tests.verification.reconciliation.house import DAY, day, on, reconciled

BEARER = {"Authorization": "Bearer scrape-me"}


def samples(text):
    return {
        (
            sample.name.removeprefix("fairhouse_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def scrape(settings, db):
    settings.FAIRHOUSE_METRICS_TOKEN = "scrape-me"
    # By address, as Prometheus asks.
    return lambda: samples(Browser().get("/metrics", headers=BEARER | {"Host": "10.0.0.5"}).text)


def test_it_is_absent_until_it_has_a_token_and_then_asks_for_it(client, settings):
    for headers in ({}, BEARER, {"Authorization": "Bearer "}):
        assert client.get("/metrics", headers=headers).status_code == 404
    settings.FAIRHOUSE_METRICS_TOKEN = "scrape-me"
    for offered in ("", "Bearer", "Bearer scrape-m", "Bearer ä", "Token scrape-me"):
        assert client.get("/metrics", headers={"Authorization": offered}).status_code == 401


def test_it_tells_the_state_of_workers_reveals_and_reports(scrape):
    with on(DAY):
        player = PlayerFactory()
        riding = ride(player)
        rotate_for_house(pair=active_pair(player), cause=Cause.OPERATOR)
        before = scrape()
        cash_out(player_id=player.pk, round_id=riding["id"])
    reconciled()
    with on(day(1), hours=2):
        record_heartbeat(queue="main")
    with on(day(1), hours=3):
        after = scrape()

    assert (before["reveals_due",], after["reveals_due",]) == (0, 1)
    assert ("last_report_age_seconds",) not in before
    assert after["last_report_age_seconds",] == timedelta(hours=3).total_seconds()
    assert (after["last_report_status", "ok"], after["last_report_status", "failed"]) == (1, 0)
    assert after["worker_heartbeat_age_seconds", "main"] == 3600
    assert after["worker_heartbeat_age_seconds", "odds"] == float("inf")


def test_a_pages_refusal_is_counted_and_counts_outlast_the_database(scrape, player):
    def down(*_):
        raise OperationalError("The server has gone.")

    before = scrape()
    signed_in(player).post("/roulette/", {"action": "spin"})
    with connection.execute_wrapper(down):
        after = scrape()

    key = ("refusals_total", "invalid_request", "roulette")
    assert after[key] - before.get(key, 0) == 1
    assert (before["database_up",], after["database_up",]) == (1, 0)


@pytest.mark.processes
def test_counts_add_up_across_web_processes(installation, player):
    installation.environment["FAIRHOUSE_METRICS_TOKEN"] = "scrape-me"
    installation.environment["TMPDIR"] = str(installation.folder)
    headers = {"Authorization": f"Token {issue_token(player_id=player.pk)}"}
    spins = []

    with installation.web("--web-processes=2") as server:

        def ask(method, *arguments, headers=headers, **options):
            """On a new connection each time, so that either process may take it."""
            with closing(Client(server.port, headers)) as client:
                return getattr(client, method)(*arguments, **options)

        def both_have_counted():
            spins.append(ask("post", SPINS, bet(), key=f"spin-{len(spins)}").status)
            files = installation.folder.glob("*/histogram_*.db")
            return len(list(files)) == 2

        wait_for(both_have_counted, "a spin in each process", pause=0)
        assert ask("post", SPINS, bet(), key="spin-0").status == 201
        ask("post", RIDES, {"stake": "0.01", "call": "ura"})
        ask("get", f"/{player.username}/")
        texts = [ask("get", "/metrics", headers=BEARER).body.decode() for _ in range(6)]

    assert set(spins) == {201}
    for text in texts:
        counts = samples(text)
        assert counts["rounds_total", "roulette"] == len(spins)
        assert counts["rounds_total", "koban"] == 0
        assert counts["request_seconds_count", "roulette", "action"] == len(spins) + 1
        assert counts["refusals_total", "invalid_stake", "koban"] == 1
        assert player.username not in text
