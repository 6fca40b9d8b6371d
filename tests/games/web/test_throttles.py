import pytest
from limits import parse
from rest_framework.test import APIClient

from games.web import throttles
from tests.books import SPINS, bet, refusal
from tests.factories import PlayerFactory
from tests.playing import api_client


@pytest.fixture
def two_an_hour(settings):
    settings.FAIRHOUSE_THROTTLE = True
    settings.FAIRHOUSE_RATES = dict.fromkeys(settings.FAIRHOUSE_RATES, "2/hour")
    throttles.limiter.cache_clear()
    yield
    throttles.limiter.cache_clear()


def verify_from(forwarded_for):
    headers = {"X-Forwarded-For": forwarded_for}
    return APIClient().post("/api/v1/verify/", {}, format="json", headers=headers).status_code


def test_play_is_limited_per_player(two_an_hour, api, player):
    *allowed, third = (api.post(SPINS, bet()) for _ in range(3))
    assert [reply.status_code for reply in allowed] == [201, 201]
    assert refusal(third) == (429, "throttled")
    assert 0 < int(third.headers["Retry-After"]) <= 3600
    assert player.rounds.count() == 2
    assert api_client(PlayerFactory()).post(SPINS, bet()).status_code == 201


def test_without_a_proxy_a_forwarded_address_is_not_believed(two_an_hour):
    assert [verify_from(f"127.0.1.{n}") for n in range(3)] == [400, 400, 429]


@pytest.mark.parametrize(("proxies", "inner_hops"), [(1, ""), (2, ", 127.0.3.1")])
def test_behind_proxies_the_address_is_the_one_that_ours_saw(
    two_an_hour, settings, proxies, inner_hops
):
    settings.FAIRHOUSE_PROXY_COUNT = proxies
    claims = [verify_from(f"127.0.1.{n}, 127.0.2.1{inner_hops}") for n in range(3)]
    assert claims == [400, 400, 429]
    assert verify_from(f"127.0.2.2{inner_hops}") == 400


def test_limits_are_shared_through_redis_and_survive_its_death(redis_server):
    rate = parse("2/hour")
    one, another = throttles.Limiter(redis_server.url), throttles.Limiter(redis_server.url)
    waits = [limiter.seconds_to_wait(rate, "play", "1") for limiter in (one, another, one)]
    assert [wait > 0 for wait in waits] == [False, False, True]
    redis_server.kill()
    assert [one.seconds_to_wait(rate, "play", "1") > 0 for _ in range(3)] == [False, False, True]
