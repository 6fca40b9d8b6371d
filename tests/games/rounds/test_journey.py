import json

from rest_framework.test import APIClient

from tests.playing import without_receipt
from verification.replay.archive import verify_archive


def test_a_program_signs_up_plays_rotates_and_verifies(db):
    api = APIClient()
    api.default_format = "json"
    signed_up = api.post("/api/v1/players/", {"username": "new", "password": "a long password"})
    assert (signed_up.status_code, signed_up.json()["balance"]) == (201, "1000.00")
    api.credentials(HTTP_AUTHORIZATION=f"Token {signed_up.json()['token']}")
    seeds = api.get("/api/v1/seeds/").json()
    assert seeds["active"]["client_seed_source"] == "house"

    bets = [{"key": "ev:red", "stake": "1.5"}, {"key": " SP:17-16 ", "stake": 2}]
    spin = api.post("/api/v1/roulette/spins/", {"bets": bets}).json()
    ride = api.post("/api/v1/koban/rides/", {"stake": 1.5, "call": "ura"}).json()
    if ride["status"] == "open":
        assert api.get("/api/v1/me/").json()["open_ride"] == without_receipt(ride)
        ride = api.post(f"/api/v1/koban/rides/{ride['id']}/cashout/").json()
    assert api.get("/api/v1/rounds/").json()["results"] == list(map(without_receipt, [ride, spin]))
    assert api.get(f"/api/v1/rounds/{spin['id']}/").json() == spin
    assert api.get("/api/v1/me/").json()["balance"] == ride["balance_after"]

    rotated = api.post("/api/v1/seeds/rotate/", {"client_seed": " mine "}).json()
    assert rotated["active"]["server_seed_hash"] == seeds["next_server_seed_hash"]
    assert rotated["active"]["client_seed"] == "mine"
    revealed = rotated["revealed"]
    assert api.get("/api/v1/seeds/pairs/").json()["results"] == [rotated["active"], revealed]

    download = api.get(f"/api/v1/seeds/{seeds['active']['server_seed_hash']}/archive/")
    verdict = verify_archive(json.loads(download.getvalue()))
    assert (verdict.rounds, verdict.problems) == (2, [])
    checked = api.post("/api/v1/verify/", {**revealed, "nonce": 1}).json()
    assert checked["pocket"] == spin["pocket"]
