import random
import statistics

import pytest

from benchmarks import odds_baselines
from tests.games.bonus.samples import PASSPORTS, vector


@pytest.mark.parametrize(
    ("name", "solve"),
    [
        ("sticky-wilds.json", odds_baselines.sticky_with_icepool),
        ("rising-free-spins.json", odds_baselines.rising_with_icepool),
    ],
)
def test_icepool_is_given_the_same_bonus(name, solve):
    assert float(solve(vector(name)).mean()) / 10 == pytest.approx(PASSPORTS[name]["ev"], rel=1e-9)


@pytest.mark.parametrize("name", PASSPORTS)
def test_the_plain_loop_plays_the_same_bonus(name):
    play = odds_baselines.plain_player(vector(name), random.Random(0))
    mean = statistics.fmean(play() for _ in range(10_000))
    assert mean == pytest.approx(PASSPORTS[name]["ev"], abs=4 * PASSPORTS[name]["sd"] / 100)
