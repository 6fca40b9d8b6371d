import json

import pytest
from pydantic import TypeAdapter

from games.bonus import report
from games.bonus.engine import wording
from games.bonus.engine.parsing import parse_bonus
from games.bonus.engine.passport import Passport
from tests.games.bonus.samples import PASSPORTS, passport_of, vector, wheel

# EV 0.05 + 2 + 10 = 12.05.
LOPSIDED = wheel(("0.695", 0), ("0.1", 0.5), ("0.2", 10), ("0.005", 2000))


@pytest.mark.parametrize("name", PASSPORTS)
def test_a_passport_is_plain_json_of_the_published_shape(name):
    bonus = vector(name) | {"trigger_chance": "1/200", "base_rtp": "70%"}
    passport = passport_of(bonus, simulate=1000)
    assert json.loads(json.dumps(passport, allow_nan=False)) == passport
    assert TypeAdapter(Passport).validate_python(passport) == passport
    assert parse_bonus(passport["parameters"]) == parse_bonus(bonus)


def test_the_textbook_chance_of_one_spin_of_10_or_more_is_40_percent():
    passport = passport_of(vector("ten-free-spins.json"), hit=10)
    assert passport["p_hit"] == pytest.approx(1 - 0.95**10, rel=1e-12)


def test_the_low_end_and_the_top_percent():
    passport = passport_of(LOPSIDED)
    assert (passport["p_zero"], passport["p_below_stake"]) == (0.695, 0.795)
    assert passport["top_percent_share"] == pytest.approx((10 + 0.005 * 10) / 12.05)


def test_a_dry_spell_is_the_number_of_bonuses_until_the_win_comes():
    threshold = passport_of(LOPSIDED)["thresholds"][-1]
    assert threshold == {
        "at": 100,
        "chance": 0.005,
        "one_in": 200,
        "dry_spell": {"median": 139, "p90": 460},
    }
    assert 0.995**139 < 0.5 < 0.995**138


@pytest.mark.parametrize(
    ("chance", "miss", "waits"), [(0.5, 0.5, (1, 4)), (0.9, 0.1, (1, 1)), (1, 0, (1, 1))]
)
def test_a_dry_spell_on_an_exact_tie_is_the_shorter_one(chance, miss, waits):
    dry_spell = passport_of(wheel((chance, 10), (miss, 0)))["thresholds"][0]["dry_spell"]
    assert (dry_spell["median"], dry_spell["p90"]) == waits


@pytest.mark.parametrize(
    ("chance", "miss", "expected"),
    [(0.51, 0.49, "low"), (0.5, 0.5, "medium"), (0.21, 0.79, "medium"), (0.2, 0.8, "high")],
)
def test_the_variance_class_turns_at_exactly_1_and_2(chance, miss, expected):
    assert passport_of(wheel((chance, 0.7), (miss, 0)))["variance_class"] == expected


def test_a_buy_is_judged_by_strict_comparisons():
    buy = passport_of(wheel(("1/4", 0), ("1/4", 1), ("1/4", 10), ("1/4", 21), buy_price=10))["buy"]
    assert (buy["ev_net"], buy["rtp"], buy["p_profit"], buy["p_below_tenth"]) == (
        -2,
        0.8,
        0.25,
        0.25,
    )
    assert buy["sd_over_price"] == pytest.approx(71.5**0.5 / 10)


@pytest.mark.parametrize(
    ("price", "verdict"), [(13, "loses money"), (12.05, "is fair"), (12, "beats the house")]
)
def test_the_conclusion_says_who_wins(price, verdict):
    assert verdict in passport_of(LOPSIDED | {"buy_price": price})["buy"]["conclusion"]


def test_buying_at_the_target_price_returns_the_target_rtp():
    assert passport_of(LOPSIDED, target_rtp="50%")["target"] == {"rtp": 0.5, "price": 24.1}


def test_the_cap_and_the_whole_game():
    passport = passport_of(LOPSIDED | {"max_win": 1000, "trigger_chance": "1/50", "base_rtp": 0.8})
    assert passport["cap"]["chance"] == 0.005
    assert passport["game"] == pytest.approx(
        {
            "trigger_chance": 0.02,
            "bonus_rtp": 0.141,
            "base_rtp": 0.8,
            "total_rtp": 0.941,
            "bonus_share": 0.141 / 0.941,
        }
    )


def test_the_summary_climbs_from_mostly_to_rarely():
    assert passport_of(LOPSIDED)["summary"] == {
        "mostly": "×0.5 or less: 80% of bonuses. The typical win is ×0.",
        "sometimes": "×10 or more: 1 in 4.88.",
        "rarely": "×2,000: 1 in 200.",
    }


def test_a_bonus_that_never_pays_still_has_a_passport():
    passport = passport_of(wheel((1, 0), buy_price=1, trigger_chance=0, base_rtp=0), simulate=50)
    assert (passport["ev"], passport["p_zero"], passport["summary"]["rarely"]) == (0, 1, None)
    assert passport["simulation"]["agrees"]
    assert [section.key for section in report.sections(passport)][-1] == "simulation"


def test_settings_that_do_nothing_are_warned_of():
    bonus = vector("sticky-wilds.json")
    assert not passport_of(bonus)["warnings"]
    del bonus["max_spins"]
    assert "max_spins" in passport_of(bonus)["warnings"][0]


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.999999, "99.9999%"), (1, "100%"), (0, "0%"), (1.5e-12, "1.5e−10%"), (0.12345, "12.35%")],
)
def test_a_percentage_is_never_rounded_to_certain_or_impossible(share, text):
    assert wording.percent(share) == text
