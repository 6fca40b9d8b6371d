"""What a published bonus pays in whole cents, from its exact distribution."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from games.bonus.engine import limits
from games.bonus.engine.distribution import Distribution
from games.bonus.engine.lattice import Lattice, no_progress
from games.bonus.engine.parsing import parse_bonus
from games.bonus.engine.plan import make_plan
from games.bonus.engine.solver import solve_plan
from games.rules.ruleset import Odds

UNSOLVABLE = (
    "The bonus is too large to solve exactly, so its odds could not be proved. "
    "A lower max_win or rounder wins make it smaller."
)


def payouts_at(wins: Distribution, price: Fraction, stake_cents: int) -> Distribution:
    """floor(stake × win / price), in cents."""
    per_tick = stake_cents * wins.step / price
    fits = max(int(wins.ticks[-1]), 1) * per_tick.numerator < 2**63 > per_tick.denominator
    ticks = wins.ticks.astype(np.int64) if fits else np.frompyfunc(int, 1, 1)(wins.ticks)
    floored = (ticks * per_tick.numerator // per_tick.denominator).astype(float)
    cents, places = np.unique(floored, return_inverse=True)
    return Distribution(cents, np.bincount(places, wins.chances), Fraction(1))


@lru_cache(maxsize=4096)
def odds_at(definition: str, stake_cents: int) -> Odds:
    """Raises Refusal for a definition that could not have been published."""
    if isinstance(solved := _solved(definition), str):
        raise limits.invalid(solved)
    payouts = payouts_at(*solved, stake_cents)
    return Odds(payouts.ev, payouts.sd**2, int(payouts.wins[-1]), int(payouts.wins[0]))


# A distribution can take 40 MB. A failure is kept too, because finding it out takes seconds.
@lru_cache(maxsize=8)
def _solved(definition: str) -> tuple[Distribution, Fraction] | str:
    bonus = parse_bonus(definition)
    try:
        wins, _ = solve_plan(*make_plan(bonus), Lattice(limits.MAX_EXACT_WORK, no_progress))
    except limits.TooMuchWork:
        return UNSOLVABLE
    return (wins, bonus.buy_price) if bonus.buy_price else "The definition has no buy_price."
