import pytest
from rest_framework.test import APIClient

from tests.books import RIDES, ROTATE, SPINS, bet, refusal, snapshot
from tests.factories import PlayerFactory, StaffFactory
from tests.playing import active_pair, api_client, ride


@pytest.fixture
def refused(api):
    """Posts raw JSON, checks that nothing changed, and returns (status, code, detail)."""

    def post(route, text, content_type="application/json", **headers):
        before = snapshot()
        reply = api.generic("POST", route, text, content_type, headers=headers)
        assert snapshot() == before
        assert set(reply.json()) == {"code", "detail"}
        return *refusal(reply), reply.json()["detail"]

    return post


@pytest.mark.parametrize(
    ("stake", "cause"),
    [
        ("0", "above zero"),
        ("-600", "above zero"),
        ("0.001", "fraction of a cent"),
        ('"0.001"', "fraction of a cent"),
        ("NaN", "finite"),
        ('"NaN"', "number"),
        ("1e309", "too large"),
        ("true", "number"),
        ("null", "number"),
        ("[1]", "number"),
        ('"1\\u0000"', "number"),
        ("0.09", "0.10 to 1,000.00"),
        ("1000.01", "0.10 to 1,000.00"),
    ],
)
@pytest.mark.parametrize(
    ("route", "body"),
    [(SPINS, '{"bets": [{"key": "n:1", "stake": %s}]}'), (RIDES, '{"call": "ura", "stake": %s}')],
    ids=["spin", "ride"],
)
def test_a_bad_stake_is_named(refused, route, body, stake, cause):
    status, code, detail = refused(route, body % stake)
    assert (status, code) == (400, "invalid_stake")
    assert cause in detail


@pytest.mark.parametrize("key", ['"n:37"', '""', '"n:1\\u0000"', '"\\ud800"', "17", '["n:1"]'])
def test_one_bad_key_refuses_the_whole_spin(refused, key):
    body = f'{{"bets": [{{"key": "n:1", "stake": 1}}, {{"key": {key}, "stake": 1}}]}}'
    assert refused(SPINS, body)[:2] == (400, "invalid_key")


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        (SPINS, "[]", "JSON object"),
        (SPINS, "null", "JSON object"),
        (SPINS, "", "bets"),
        (SPINS, "{", "not valid JSON"),
        (SPINS, b"\x81\xff", "UTF-8"),
        (SPINS, "[" * 50_000, "nested"),
        (SPINS, '{"bets": 1e99999999999999999999}', "too large"),
        (SPINS, '{"bets": []}', "bets"),
        (SPINS, '{"bets": "n:1"}', "list"),
        (SPINS, '{"bets": [7]}', "bets[0]"),
        (SPINS, '{"bets": [null]}', "bets[0]"),
        (SPINS, '{"bets": [{"key": "n:1"}]}', "bets[0].stake"),
        (RIDES, '{"stake": 1, "stake": 2, "call": "ura"}', "twice"),
        (RIDES, '{"stake": 1, "call": "heads"}', "omote or ura"),
        (RIDES, '{"stake": 1, "call": ["ura"]}', "omote or ura"),
        (RIDES, '{"stake": 1, "call": "ura", "server_seed_hash": "abc"}', "server_seed_hash"),
        (f"{RIDES}any/flips/", '{"call": "ura", "flip": "2"}', "flip"),
        (ROTATE, "{}", "client_seed"),
        (ROTATE, '{"client_seed": 7}', "client_seed"),
        (ROTATE, '{"client_seed": "a\\u0000b"}', "Null"),
        (ROTATE, '{"client_seed": "a\\tb"}', "printable"),
        ("/api/v1/players/", '{"username": "a\\u0000", "password": "a long password"}', "Null"),
        ("/api/v1/players/", '{"username": "a b", "password": "a long password"}', "username"),
        ("/api/v1/players/", '{"username": "ADMIN", "password": "a long password"}', "taken"),
        ("/api/v1/players/", '{"username": "new", "password": "short"}', "too short"),
        ("/api/v1/verify/", '{"server_seed": "x", "client_seed": "a", "nonce": 1}', "server_seed"),
        (f"{RIDES}%00/cashout/", "", "NUL"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_request_is_named(refused, route, body, cause):
    status, code, detail = refused(route, body)
    assert (status, code) == (400, "invalid_request")
    assert cause in detail


def test_table_limits_come_before_the_balance(refused, api):
    six = ",".join(f'{{"key": "n:{n}", "stake": 1000}}' for n in range(6))
    assert refused(SPINS, f'{{"bets": [{six}]}}')[:2] == (400, "invalid_stake")
    merged = {"bets": bet("600")["bets"] * 2}
    assert refusal(api.post(SPINS, merged)) == (400, "invalid_stake")
    apart = {"bets": bet("600")["bets"] + bet("600", "ev:black")["bets"]}
    assert refusal(api.post(SPINS, apart)) == (409, "insufficient_funds")


def test_the_wrong_size_type_method_or_address_is_a_refusal_too(refused, api):
    assert refused(SPINS, " " * 3_000_000)[:2] == (413, "too_large")
    assert refused(SPINS, "a=1", "text/plain")[:2] == (415, "invalid_request")
    assert "ends with a slash" in refused(SPINS.rstrip("/"), "{}")[2]
    assert refusal(api.get(SPINS)) == (405, "invalid_request")
    assert refusal(api.get("/api/v1/nothing/")) == (404, "not_found")
    assert refusal(api.get("/api/v1/rounds/not-an-id/")) == (404, "not_found")


@pytest.mark.parametrize("route", ["rounds/", "seeds/pairs/"])
@pytest.mark.parametrize(
    "cursor", ["nonsense", "cD1ub3QtYS1kYXRl", "cD0wMDAxLTAxLTAxKzAwOjAwJTJCMjM6MDA="]
)
def test_a_made_up_cursor_is_refused(api, route, cursor):
    assert refusal(api.get(f"/api/v1/{route}", {"cursor": cursor})) == (400, "invalid_request")


def test_nobody_can_read_or_act_on_anothers_rounds(api):
    owner = PlayerFactory()
    record = ride(owner)
    before = snapshot()
    replies = [
        api.get(f"/api/v1/rounds/{record['id']}/"),
        api.get(f"/api/v1/seeds/{active_pair(owner).server_seed_hash}/archive/"),
        api.post(f"{RIDES}{record['id']}/flips/", {"call": "ura", "flip": 2}),
        api.post(f"{RIDES}{record['id']}/cashout/"),
    ]
    assert {refusal(reply) for reply in replies} == {(404, "not_found")}
    assert api.get("/api/v1/rounds/").json()["results"] == []
    assert snapshot() == before


def test_strangers_and_staff_cannot_play(db):
    assert refusal(APIClient().get("/api/v1/me/")) == (401, "not_authenticated")
    forged = APIClient().get("/api/v1/me/", headers={"Authorization": "Token nonsense"})
    assert refusal(forged) == (401, "not_authenticated")
    assert refusal(api_client(StaffFactory()).post(SPINS, bet())) == (403, "forbidden")


def test_a_browser_session_needs_its_csrf_token(player):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(player)
    assert refusal(browser.post(SPINS, bet(), format="json")) == (403, "forbidden")
    browser.cookies["csrftoken"] = token = "t" * 32
    reply = browser.post(SPINS, bet(), format="json", headers={"X-CSRFToken": token})
    assert reply.status_code == 201


def test_a_body_that_is_not_unicode_is_refused_and_not_guessed_at(api):
    def rotate(encoding):
        body = '{"client_seed": "привет"}'.encode(encoding)
        return api.post("/api/v1/seeds/rotate/", body, content_type="application/json")

    refused = rotate("cp1251")
    assert (refused.status_code, "not Unicode" in refused.json()["detail"]) == (400, True)
    assert rotate("utf-16").json()["active"]["client_seed"] == "привет"
