"""A third game, and a second rules version, with no change to shared code."""

import csv
import io
import math
from dataclasses import replace

import pytest
from django.core.management import call_command

from games.koban import services as koban
from games.roulette.services import spin
from games.rounds.contract import GAMES, check_games
from games.rounds.models import Round
from games.rounds.records import archive_chunks
from games.rounds.rotation import rotate_for_player
from games.rules.koban import V1
from games.rules.versions import RULES
from tests.factories import PlayerFactory, StaffFactory
from tests.forms import signed_in, text_of
from tests.playing import active_pair, api_client, balance, ride
from tests.third_game.fixtures import open_dice_round
from tests.verification.reconciliation.house import DAY, day, details, on, reconciled, tamper
from verification.reconciliation.reports.documents import report_document
from verification.reconciliation.reports.figures import Figures, add_up
from verification.replay.archive import read_archive, verify_archive


@pytest.fixture
def player(db):
    with on(DAY, hours=0):
        return PlayerFactory()


def rows_of(response):
    return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def verified(player):
    pair = active_pair(player)
    rotate_for_player(player_id=player.pk, client_seed="next")
    pair.refresh_from_db()
    return verify_archive(read_archive(b"".join(archive_chunks(pair)))).verified


def test_a_game_that_lacks_a_part_fails_the_system_check(dice, monkeypatch):
    assert check_games() == []
    nameless = type("Nameless", (GAMES["dice"].rules,), {"game": "keno"})
    monkeypatch.setitem(GAMES, "keno", replace(GAMES["dice"], rules=nameless, staying_open=None))
    lacking = " ".join(error.msg for error in check_games())
    for part in ("RULES", "staying_open", "keno/card.html", "keno:table", "js/games/keno.js"):
        assert part in lacking


def test_an_open_round_of_a_third_game_shows_on_the_players_pages(dice, player):
    web, api = signed_in(player), api_client(player)
    assert len(rows_of(web.get("/history/rounds.csv"))) == 1
    record = open_dice_round(dice, player)
    rolled = f"Rolled {record['rolls'][0]['die']}"

    lobby = web.get("/")
    assert "still on the table" in text_of(lobby)
    assert 'aria-label="Rules of Dice"' in lobby.text
    assert [web.get(path).status_code for path in ("/koban/", "/roulette/", "/dice/")] == [200] * 3
    assert rolled in text_of(web.get("/history/?game=dice&result=open"))
    assert rolled in text_of(web.get(f"/history/{record['id']}/"))
    assert rows_of(web.get("/history/rounds.csv"))[1][1:6:4] == ["Dice", rolled]
    assert rows_of(web.get("/history/statement.csv"))[1][1:4] == ["stake", "wallet", "in_play"]

    assert api.get("/api/v1/me/").json()["open_ride"] is None
    riding = ride(player)
    me = api.get("/api/v1/me/").json()
    assert (me["open_ride"]["id"], len(me["open_rounds"])) == (riding["id"], 2)
    assert api.post("/api/v1/dice/rounds/", {"stake": "1.00"}).json()["code"] == "ride_open"


def test_a_third_game_is_ended_by_a_restore_and_verifies(dice, player):
    open_dice_round(dice, player)
    before, pair = balance(player), active_pair(player)
    call_command("after_restore", stdout=io.StringIO())
    assert balance(player) == before + 150
    pair.refresh_from_db()
    assert verify_archive(read_archive(b"".join(archive_chunks(pair)))).verified


def test_a_third_game_is_reconciled_by_its_readable_replay(dice, player):
    with on(DAY):
        record = open_dice_round(dice, player, safe_rolls=2)
        earlier = Round.objects.count() - 1
    with on(day(1)):
        dice.go_on(player_id=player.pk, round_id=record["id"])
        dice.go_on(player_id=player.pk, round_id=record["id"], stop=True)
    first, second = (report_document(reconciled(when)) for when in (DAY, day(1)))
    assert first["findings"] == second["findings"] == []
    assert (first["games"][0]["rounds"], first["games"][0]["bets"]) == (earlier, earlier + 1)
    assert first["liability"]["open_pots"] == "1.50"
    (line,) = second["games"]
    assert (line["game"], line["rounds"], line["payouts"]) == ("dice", 1, "2.25")
    assert (line["turnover"], line["wins"], line["expected_rtp"]) == ("1.50", "2.25", 1.0)

    pk = Round.objects.get(public_id=record["id"]).pk
    tamper(f"UPDATE third_game_roll SET die = 3 + (die + 2) % 4 WHERE round_id = {pk}")
    assert record["id"] in details(reconciled(day(1)), "replay")


def test_staff_see_a_third_game(dice, player):
    with on(DAY):
        settled = open_dice_round(dice, player)
        dice.go_on(player_id=player.pk, round_id=settled["id"], stop=True)
        still_open = open_dice_round(dice, player)
    report = reconciled()
    staff = StaffFactory(is_superuser=True)
    desk = signed_in(staff)
    pages = ["/admin/rounds/round/?game=dice", "/admin/house/house/", report.get_absolute_url()]
    for record in (settled, still_open):
        pages.append(f"/admin/rounds/round/{Round.objects.get(public_id=record['id']).pk}/change/")
    for page in pages:
        assert "Dice" in text_of(desk.get(page, follow=True)), page
    query = {"date": DAY, "table": "rounds", "format": "csv"}
    listed = api_client(staff).get("/api/v1/reconciliations/download/", query)
    assert [row[3] for row in rows_of(listed) if settled["id"] in row] == ["dice"]


def test_a_ride_left_open_across_a_new_rules_version_keeps_its_ladder(player, monkeypatch):
    with on(DAY):
        riding = ride(player, wins=2)
        stingy = replace(V1, version=2, rung_hundredths=tuple(100 + 50 * n for n in range(11)))
        monkeypatch.setitem(RULES, ("koban", 2), stingy)
        web = signed_in(player)
        assert [rung.pot_cents for rung in web.get("/koban/").context["rungs"]][:2] == [196, 384]
        old = koban.cash_out(player_id=player.pk, round_id=riding["id"])
        new = koban.cash_out(player_id=player.pk, round_id=ride(player, wins=2)["id"])
    assert [(r["rules_version"], r["payout"]) for r in (old, new)] == [(1, "3.84"), (2, "2.00")]
    assert "3.84" in text_of(web.get(f"/history/{old['id']}/"))
    report = report_document(reconciled())
    assert report["findings"] == []
    assert [(g["rules_version"], g["wins"]) for g in report["games"]] == [(1, "5.80"), (2, "3.50")]
    assert verified(player)


def test_a_report_keeps_the_threshold_that_it_was_judged_with(player, monkeypatch):
    with on(DAY):
        spin(player_id=player.pk, bets=[("ev:red", 100)])
    stored = reconciled().figures
    monkeypatch.setitem(RULES, ("koban", 2), replace(V1, version=2))
    from_1_0 = {
        name: value for name, value in stored.items() if name not in ("format", "threshold")
    }
    thresholds = [add_up([Figures.from_json(each)]).threshold for each in (stored, from_1_0)]
    assert thresholds == [pytest.approx(math.log(2 * 13 / 0.0003))] * 2
    assert reconciled().figures["threshold"] == pytest.approx(math.log(2 * 15 / 0.0003))
