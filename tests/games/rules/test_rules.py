from fractions import Fraction

import pytest

from games.core.refusals import Refusal
from games.rules import koban, roulette
from games.rules.roulette_keys import NAMED_POCKETS, RED, parse_key
from tests.worked_values import vector

KEYS = vector("roulette-keys.json")


def felt_positions():
    inside = [("n", [n]) for n in range(37)]
    inside += [("sp", [0, n]) for n in (1, 2, 3)]
    inside += [("sp", [n, n + 1]) for n in range(1, 36) if n % 3]
    inside += [("sp", [n, n + 3]) for n in range(1, 34)]
    inside += [("st", [0, 1, 2]), ("st", [0, 2, 3]), ("f4", [0, 1, 2, 3])]
    inside += [("st", range(n, n + 3)) for n in range(1, 37, 3)]
    inside += [("co", [n, n + 1, n + 3, n + 4]) for n in range(1, 33) if n % 3]
    inside += [("sl", range(n, n + 6)) for n in range(1, 34, 3)]
    outside = [f"{kind}:{name}" for kind, names in NAMED_POCKETS.items() for name in names]
    return [f"{kind}:{'-'.join(map(str, pockets))}" for kind, pockets in inside] + outside


@pytest.mark.parametrize("case", KEYS["legal"], ids=lambda case: case["typed"])
def test_legal_keys(case):
    key = parse_key(case["typed"])
    assert (key.text, sorted(key.pockets)) == (case["key"], case["pockets"])
    assert key.kind.returns == case["returns"]


@pytest.mark.parametrize("typed", [*KEYS["refused"], "n:1 7", "sp:1-1-2", "n:1\0", "n:" + "0" * 99])
def test_refused_keys(typed):
    with pytest.raises(Refusal) as refused:
        parse_key(typed)
    assert refused.value.code == "invalid_key"


def test_every_position_on_the_felt_returns_exactly_36_37():
    keys = {parse_key(text) for text in felt_positions()}
    assert len(keys) == 157
    for key in keys:
        assert key.kind.returns * len(key.pockets) == 36
        paid = sum(roulette.V1.payout_cents({key: 33}, pocket) for pocket in range(37))
        assert Fraction(paid, 37 * 33) == Fraction(36, 37) == roulette.RTP


def test_the_wheel_has_each_pocket_once_in_alternating_colours():
    assert sorted(roulette.WHEEL) == list(range(37))
    assert set(roulette.WHEEL[1::2]) == RED


def test_equal_keys_merge():
    merged = roulette.merge_bets([("sp:16-17", 10), ("n:1", 5), (" SP : 17 - 16 ", 20)])
    assert {key.text: cents for key, cents in merged.items()} == {"sp:16-17": 30, "n:1": 5}


def test_the_ladder_floors_once_from_the_stake():
    pots = [koban.V1.pot_cents(100, wins) for wins in range(1, 11)]
    assert pots == [196, 384, 752, 1475, 2892, 5669, 11112, 21779, 42687, 83668]
    assert (koban.V1.pot_cents(825, 1), koban.V1.pot_cents(825, 2)) == (1617, 3168)
