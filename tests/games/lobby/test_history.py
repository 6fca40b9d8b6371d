import csv
import io
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.koban.services import cash_out
from games.lobby import listing
from games.roulette.services import spin
from games.rounds.rotation import rotate_for_player
from games.storage import clock
from tests.forms import text_of
from tests.playing import balance, coming_pocket, ride

pytestmark = pytest.mark.django_db

LATE_EVENING = datetime(2031, 3, 1, 23, 30, tzinfo=UTC)


def spins(player, count):
    return [spin(player_id=player.pk, bets=[("ev:red", 10)]) for _ in range(count)]


def walk(web, **query):
    """The ids on each page, following the links to older ones."""
    pages = []
    while True:
        context = web.get("/history/", query).context
        pages.append([record["id"] for record in context["rounds"]])
        if not context["page"].older:
            return pages
        query["before"] = context["page"].older


def table_of(response, **dialect):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")), **dialect))


def test_paging_shows_each_round_once_even_when_times_are_equal(web, player):
    with clock.fixed_at(LATE_EVENING):
        ids = [record["id"] for record in spins(player, 60)][::-1]
    assert walk(web) == [ids[:25], ids[25:50], ids[50:]]


def test_a_rare_filter_searches_a_bounded_stretch_per_page_and_misses_nothing(
    web, player, monkeypatch
):
    monkeypatch.setattr(listing, "SEARCHED_AT_ONCE", 4)
    oldest = ride(player, wins=0, then_lose=True)
    spins(player, 6)
    on_the_edge = ride(player)
    spins(player, 3)
    assert walk(web, game="koban") == [[on_the_edge["id"]], [], [oldest["id"]]]
    assert len(table_of(web.get("/history/rounds.csv", {"game": "koban"}))) == 2


@pytest.mark.parametrize("path", ["/history/", "/history/statement/", "/roulette/", "/koban/"])
def test_a_page_makes_the_same_queries_for_few_rounds_and_many(web, player, path):
    def queries_after(count):
        spins(player, count)
        ride(player, wins=1, then_lose=True)
        web.get(path)
        with CaptureQueriesContext(connection) as queries:
            web.get(path)
        return len(queries)

    assert queries_after(1) == queries_after(60)


def test_the_result_filter_compares_payout_with_stake(web, player):
    pocket = coming_pocket(player)
    even = spin(player_id=player.pk, bets=[(f"n:{pocket}", 10), (f"n:{(pocket + 1) % 37}", 350)])
    won = spin(player_id=player.pk, bets=[(f"n:{coming_pocket(player)}", 10)])
    lost, riding = ride(player, wins=0, then_lose=True), ride(player)
    for result, record in {"even": even, "ahead": won, "behind": lost, "open": riding}.items():
        assert walk(web, result=result) == [[record["id"]]]


def test_a_round_falls_on_the_houses_day_on_every_page_and_file(web, player, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    with clock.fixed_at(LATE_EVENING):
        (record,) = spins(player, 1)
    assert walk(web, first_day="2031-03-02", last_day="2031-03-02") == [[record["id"]]]
    assert walk(web, first_day="2031-03-01", last_day="2031-03-01") == [[]]
    for path in ("/history/", "/history/statement/"):
        assert "2 Mar 2031, 08:30" in text_of(web.get(path))
    assert "2 March 2031, 08:30:00 JST" in text_of(web.get(f"/history/{record['id']}/"))
    assert table_of(web.get("/history/rounds.csv"))[0]["Time (Asia/Tokyo)"] == "2031-03-02 08:30:00"


@pytest.mark.parametrize(
    "query",
    [
        "first_day=yesterday",
        "last_day=9999-12-31",
        "first_day=0001-01-01",
        "first_day=2031-03-02&last_day=2031-03-01",
        "game=poker",
    ],
)
def test_a_bad_filter_is_refused_on_the_page_and_in_the_download(web, query):
    assert 'class="field-error"' in web.get(f"/history/?{query}").text
    assert web.get(f"/history/rounds.csv?{query}").status_code == 400


@pytest.mark.parametrize("before", ["x", "9" * 30 + "-1", "1-" + "9" * 30])
def test_a_damaged_page_link_is_refused(web, before):
    assert web.get("/history/", {"before": before}).status_code == 400


def test_a_rounds_page_has_each_flip_and_links_to_its_working_once_revealed(web, player):
    record = ride(player, wins=2, then_lose=True, stake_cents=8_25)
    path = f"/history/{record['id']}/"
    sealed = text_of(web.get(path))
    for part in ("Stake 8.25 Payout 0.00", "Balance after 991.75", "16.17", "31.68", "Sealed"):
        assert part in sealed
    seed = rotate_for_player(player_id=player.pk, client_seed="x")["revealed"]["server_seed"]
    assert f"/verify/?server_seed={seed}" in web.get(path).text
    assert "flips=3" in web.get(path).text


def test_the_downloads_add_up_and_keep_a_seed_as_text(web, player):
    rotate_for_player(player_id=player.pk, client_seed="=1+1")
    spins(player, 3)
    ride(player, wins=1, then_lose=True)
    changes = [row["Change in balance"] for row in table_of(web.get("/history/statement.csv"))]
    assert sum(map(Decimal, changes)) * 100 == balance(player)
    rounds = table_of(web.get("/history/rounds.csv?decimal=comma"), delimiter=";")
    assert [row["Stake"] for row in rounds] == ["1,00", "0,10", "0,10", "0,10"]
    assert rounds[0]["Client seed"] == "'=1+1"
    assert "ev:red staked 0.10" in rounds[1]["Details"]


def test_the_balances_stay_in_order_when_a_ride_spans_a_spin(web, player):
    riding = ride(player)
    (between,) = spins(player, 1)
    cash_out(player_id=player.pk, round_id=riding["id"])
    assert walk(web) == [[riding["id"], between["id"]]]
    top = table_of(web.get("/history/rounds.csv"))[0]
    assert Decimal(top["Balance after"]) * 100 == balance(player)
