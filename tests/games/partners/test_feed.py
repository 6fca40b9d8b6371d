import re
from urllib.parse import quote

from games.koban.services import cash_out
from games.partners import feed
from games.roulette.services import spin
from games.rounds.records import find_round, round_records
from tests.books import refusal
from tests.playing import ride


def test_settled_rounds_and_transfers_come_once_in_order(lantern, rival, player, monkeypatch):
    monkeypatch.setattr(feed, "PAGE_SIZE", 2)
    _, start = lantern.follow()
    deposit, ada = lantern.move("deposit", 10).json(), lantern.player()
    opened = ride(ada)
    spun = spin(player_id=ada.pk, bets=[("n:1", 100)])
    for stranger in (player, rival.funded()):
        spin(player_id=stranger.pk, bets=[("n:1", 100)])
    early, cursor = lantern.follow(start)
    assert [event["type"] for event in early] == ["transfer", "round"]
    assert quote(cursor, safe="") == cursor

    cash_out(player_id=ada.pk, round_id=opened["id"])
    lost = ride(ada, wins=0, then_lose=True)
    withdrawal = lantern.move("withdrawal", "all").json()
    late, last_cursor = lantern.follow(cursor)
    events = early + late
    rounds = [find_round(player_id=ada.pk, round_id=each["id"]) for each in (spun, opened, lost)]
    assert [e[e["type"]] for e in events] == [deposit, *round_records(rounds), withdrawal]
    assert {event["player_id"] for event in events} == {"ada"}
    assert len({event["id"] for event in events}) == 5
    assert lantern.follow(last_cursor) == ([], last_cursor)
    assert lantern.follow()[0] == events


def test_a_cursor_that_this_feed_never_gave_is_refused(lantern, rival):
    lantern.funded()
    cursor = lantern.follow()[1]
    for wrong in ("1", "é", cursor + "0" * 30, rival.follow()[1]):
        assert refusal(lantern.get("events", after=wrong)) == (400, "invalid_request")
    ahead = re.sub(r"\d+$", "2", cursor)
    assert refusal(lantern.get("events", after=ahead)) == (409, "stale_cursor")
