import json
from datetime import timedelta

import pytest
from rest_framework.test import APIClient

from games.lobby.accounts import create_guest, keep_guest_account
from games.players import tokens
from games.players.models import Period, Token
from games.players.safer_play import set_loss_limit, take_break
from games.roulette.services import spin
from games.rounds.records import archive_chunks
from games.storage import clock
from tests.books import refusal
from tests.factories import PASSWORD, StaffFactory
from tests.playing import active_pair, balance, ride


def sign_in(username, password=PASSWORD, **request):
    body = {"username": username, "password": password}
    return APIClient().post("/api/v1/tokens/", body, format="json", **request)


def me(token):
    return APIClient().get("/api/v1/me/", headers={"Authorization": f"Token {token}"})


def test_me_says_whether_a_limit_or_a_break_is_in_force(player, api):
    set_loss_limit(player_id=player.pk, period=Period.DAY, amount_cents=0)
    set_loss_limit(player_id=player.pk, period=Period.DAY, amount_cents=None)
    take_break(player_id=player.pk, length=timedelta(days=1))
    for days, is_in_force in ((0, True), (2, False)):
        with clock.fixed_at(clock.now() + timedelta(days=days)):
            reply = api.get("/api/v1/me/").json()
        assert reply["has_loss_limit"] is reply["is_on_break"] is is_in_force


def test_a_player_has_several_tokens_stored_hashed_and_revocable(player):
    first, second = (
        sign_in(name).json()["token"] for name in (player.username, "P" + player.username[1:])
    )
    assert me(first).json() == {
        "username": player.username,
        "balance": "1000.00",
        "open_ride": None,
        "open_rounds": [],
        "has_loss_limit": False,
        "is_on_break": False,
    }
    assert first not in str(list(Token.objects.values()))
    tokens.revoke_tokens(player_id=player.pk, token_id=Token.objects.order_by("pk")[0].pk)
    assert (me(first).status_code, me(second).status_code) == (401, 200)


def test_past_the_limit_the_oldest_token_goes(player, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS_PER_PLAYER", 2)
    issued = [tokens.issue_token(player_id=player.pk) for _ in range(3)]
    assert [me(token).status_code for token in issued] == [401, 200, 200]


def test_staff_get_no_token_from_a_password_alone(db):
    assert refusal(sign_in(StaffFactory().username)) == (403, "forbidden")


def test_guessing_locks_out_that_name_at_that_address_only(player):
    names = [player.username, player.username.upper()] * 2
    assert {refusal(sign_in(name, "wrong")) for name in names} == {(401, "not_authenticated")}
    assert refusal(sign_in(player.username, "wrong")) == (429, "throttled")
    locked = sign_in(player.username)
    assert (refusal(locked), locked.headers["Retry-After"]) == ((429, "throttled"), "900")
    assert sign_in(player.username, REMOTE_ADDR="127.0.0.2").status_code == 201


def test_the_right_password_clears_earlier_slips(player):
    for _ in range(2):
        assert {sign_in(player.username, "wrong").status_code for _ in range(4)} == {401}
        assert sign_in(player.username).status_code == 201


def test_a_guest_keeps_everything_on_choosing_a_name(db):
    guest = create_guest()
    ride(guest)
    keep_guest_account(player_id=guest.pk, username="kept", password=PASSWORD)
    assert me(sign_in("kept").json()["token"]).json()["open_ride"]["pot"] == "1.96"
    assert balance(guest) == 999_00


@pytest.mark.parametrize("page_size", [2, 200])
def test_history_pages_through_every_round_in_a_fixed_number_of_queries(
    api, player, page_size, django_assert_max_num_queries
):
    for _ in range(5):
        spin(player_id=player.pk, bets=[("n:1", 10), ("n:2", 10)])
        ride(player, wins=1, then_lose=True)
    nonces, url = [], f"/api/v1/rounds/?page_size={page_size}"
    while url:
        with django_assert_max_num_queries(6):
            page = api.get(url).json()
        nonces += [record["nonce"] for record in page["results"]]
        url = page["next"]
    assert nonces == list(range(10, 0, -1))


def test_an_archive_longer_than_a_page_is_whole_and_ignores_later_rounds(player):
    for _ in range(501):
        spin(player_id=player.pk, bets=[("ev:red", 10)])
    chunks = archive_chunks(active_pair(player))
    head = next(chunks)
    spin(player_id=player.pk, bets=[("ev:red", 10)])
    archive = json.loads(head + b"".join(chunks))
    assert [record["nonce"] for record in archive["rounds"]] == list(range(1, 502))
    assert archive["rounds_played"] == 501
