import hashlib
import json
from datetime import timedelta

import pytest
from django.db import DatabaseError, connection, transaction
from rest_framework.test import APIClient

from games.bonus_games.models import BonusGame, Purchase
from games.bonus_games.publishing import set_open
from games.house.models import Table
from games.notary.keyring import keyring
from games.players.models import Period, Player
from games.players.safer_play import set_loss_limit
from games.rounds.models import Round
from games.storage import clock
from tests.playing import active_pair, balance, set_balance, unguarded
from tests.publishing import SMALL_WHEEL, published
from tests.statements import claims_of
from verification.replay.archive import verify_archive

pytestmark = pytest.mark.django_db


def buy(api, slug="prize-wheel", key=None, **body):
    headers = {"Idempotency-Key": key} if key else {}
    return api.post(
        f"/api/v1/bonus/games/{slug}/rounds/", {"stake": "1.00"} | body, headers=headers
    )


def rotated_archive(api):
    revealed = api.post("/api/v1/seeds/rotate/", {"client_seed": "mine"}).json()["revealed"]
    address = f"/api/v1/seeds/{revealed['server_seed_hash']}"
    return json.loads(api.get(f"{address}/archive/").getvalue()), f"{address}/receipt/"


def test_a_stranger_reads_the_open_games_and_can_recompute_each_hash():
    published()
    set_open(published("sticky-wilds"), is_open=False, actor=None, reason="a test")
    (listed,) = APIClient().get("/api/v1/bonus/games/").json()["results"]
    assert listed == APIClient().get("/api/v1/bonus/games/prize-wheel/").json()
    assert hashlib.sha256(listed["definition"].encode()).hexdigest() == listed["definition_hash"]
    assert listed["stakes"] == ["0.10", "1.00", "5.00"]
    assert listed["rtp"] == pytest.approx(listed["passport"]["ev"] / 6.5)
    assert APIClient().get("/api/v1/bonus/games/sticky-wilds/").json()["is_open"] is False
    for slug in ("nothing", "Prize%20Wheel", "x" * 500):
        assert APIClient().get(f"/api/v1/bonus/games/{slug}/").status_code == 404


def test_rounds_of_every_kind_are_paid_signed_and_verify_in_archive_2(api, player):
    slugs = ["prize-wheel", "sticky-wilds", "rising-free-spins", "hold-and-spin-specials"]
    games = [published(slug) for slug in [*slugs, "ten-free-spins"]]
    for nonce, slug in enumerate(slugs * 3, start=1):
        before, reply = balance(player), buy(api, slug)
        played = reply.json()
        assert (reply.status_code, played["bonus"], played["nonce"]) == (201, slug, nonce)
        assert balance(player) == before - 100 + Round.objects.get(nonce=nonce).payout_cents
        assert claims_of(played["receipt"], keyring().jwks())["round"]["picks"] == played["picks"]
        assert api.get(f"/api/v1/rounds/{played['id']}/").json() == played

    archive, receipt_address = rotated_archive(api)
    assert archive["format"] == "fairhouse-archive/2"
    assert archive["definitions"] == {game.definition_hash: game.definition for game in games[:4]}
    assert verify_archive(archive).verified
    assert (
        claims_of(api.get(receipt_address).json()["receipt"], keyring().jwks())["archive"]
        == archive
    )

    api.post("/api/v1/roulette/spins/", {"bets": [{"key": "n:1", "stake": "1.00"}]})
    archive, _ = rotated_archive(api)
    assert archive["format"] == "fairhouse-archive/1"
    assert "definitions" not in archive


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"stake": "2.00"}, 400, "invalid_stake"),
        ({"stake": "5.00"}, 409, "insufficient_funds"),
        ({"definition_hash": "a" * 64}, 409, "game_changed"),
        ({"server_seed_hash": "a" * 64}, 409, "seed_changed"),
        ({"slug": "nothing"}, 404, "not_found"),
    ],
)
def test_a_refused_purchase_moves_nothing_and_uses_no_nonce(api, player, body, status, code):
    published()
    set_balance(player, 499)
    reply = buy(api, **body)
    assert (reply.status_code, reply.json()["code"]) == (status, code)
    assert (balance(player), active_pair(player).rounds_played) == (499, 0)


def test_a_players_own_limit_and_break_hold(api, player):
    published()
    set_loss_limit(player_id=player.pk, period=Period.DAY, amount_cents=99)
    assert buy(api).json()["code"] == "limit_reached"
    Player.objects.filter(pk=player.pk).update(excluded_until=clock.now() + timedelta(days=1))
    assert buy(api, stake="0.10").json()["code"] == "account_blocked"


def test_a_closed_game_takes_no_round_but_still_answers_a_repeat(api):
    game = published()
    first = buy(api, key="once", definition_hash=game.definition_hash).json()
    set_open(game, is_open=False, actor=None, reason="a test")
    assert buy(api).json()["code"] == "game_closed"
    assert buy(api, key="once", definition_hash=game.definition_hash).json() == first
    set_open(game, is_open=True, actor=None, reason="a test")
    assert buy(api).json()["nonce"] == 2
    Table(game="bonus", is_open=False).save()
    assert buy(api).json()["code"] == "game_closed"


@pytest.mark.parametrize("sql", ["UPDATE {} SET name = 'x'", "DELETE FROM {}"])
def test_the_database_refuses_to_change_a_published_game(sql):
    published()
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(sql.format(BonusGame._meta.db_table))


def test_a_game_that_the_house_did_not_publish_is_not_played(api):
    forged = published("small", SMALL_WHEEL)
    forged.pk, forged.slug = None, "forged"
    forged.save()
    assert buy(api, "forged").json()["code"] == "broken_seal"
    assert [game["slug"] for game in api.get("/api/v1/bonus/games/").json()["results"]] == ["small"]


@pytest.mark.parametrize(
    ("model", "change"), [(BonusGame, {"definition": "{}"}), (Purchase, {"picks": "[7]"})]
)
def test_the_house_does_not_sign_an_archive_that_someone_altered(api, model, change):
    published()
    buy(api)
    with unguarded():
        model.objects.update(**change)
    assert api.get(rotated_archive(api)[1]).json()["code"] == "broken_seal"
