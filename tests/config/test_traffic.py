"""Which lane a request is given. The drill puts the lanes under real load."""

import pytest
from django.db import connections
from django.urls import get_resolver

from config import traffic
from tests.books import SPINS, bet
from tests.factories import PlayerFactory
from tests.forms import signed_in
from tests.playing import api_client

FULL = (1, 0, 1)


@pytest.fixture
def fill(settings, transactional_db, monkeypatch):
    """Leaves no room in the named lanes, for clients that have not yet made a request."""
    settings.FAIRHOUSE_WEB_THREADS = 1
    # In one thread, every place can be the test's own connection.
    own = connections["default"]
    monkeypatch.setattr(traffic, "lendable_connections", lambda count: [own] * count)
    monkeypatch.setattr(type(connections), "__delitem__", lambda *_: None)
    return lambda *names: [monkeypatch.setitem(traffic.HEAVY_LANES, name, FULL) for name in names]


def view_names(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if hasattr(entry, "url_patterns"):
            yield from view_names(
                entry, f"{prefix}{entry.namespace}:" if entry.namespace else prefix
            )
        else:
            yield f"{prefix}{entry.name}"


def test_every_view_that_is_given_a_lane_exists():
    assert set(view_names(get_resolver())) >= traffic.HEAVY_VIEWS | traffic.PASSWORD_VIEWS


def test_with_every_heavy_lane_full_only_heavy_requests_are_refused(fill, client, web, api):
    fill(*traffic.HEAVY_LANES)
    spin = api.post(SPINS, bet())
    commitment = spin.json()["server_seed_hash"]
    heavy = [
        *(client.post(path) for path in ("/verify/", "/odds/", "/admin/login/")),
        *(client.post(path) for path in ("/account/sign-in/", "/api/v1/players/")),
        *(web.get(path) for path in ("/history/rounds.csv", f"/verify/pairs/{commitment}/")),
        api.get(f"/api/v1/seeds/{commitment}/archive/"),
        api.post("/api/v1/bonus/passports/"),
    ]
    assert {(reply.status_code, reply["Retry-After"]) for reply in heavy} == {(503, "5")}
    light = [client.get(path) for path in ("/verify/", "/odds/", "/account/sign-in/", "/healthz")]
    assert [reply.status_code for reply in (spin, *light)] == [201, 200, 200, 200, 200]


def test_visitors_take_no_room_from_players_nor_players_from_staff(fill, player):
    fill("visitors")
    assert signed_in(player).get("/history/rounds.csv").getvalue()
    assert api_client(player).post("/api/v1/bonus/passports/").status_code == 400
    fill("players")
    finance = api_client(PlayerFactory(is_staff=True, is_superuser=True))
    assert finance.get("/api/v1/reconciliations/download/").status_code == 400


def test_a_download_arrives_whole_and_a_short_one_in_one_turn():
    def turns(*chunks):
        return list(traffic._InTurns(iter(chunks), traffic.Passage()))

    assert turns(b"head", b"rows", b"tail") == [b"headrowstail"]
    assert turns(b"head", b"r" * 2**16, b"tail") == [b"head" + b"r" * 2**16, b"tail"]


def test_a_download_keeps_its_room_until_it_is_read(fill, web):
    unread = [web.get("/history/rounds.csv") for _ in range(9)]
    assert [reply.status_code for reply in unread] == [200] * 8 + [429]
    assert unread[0].getvalue()
    assert web.get("/history/rounds.csv").status_code == 200
