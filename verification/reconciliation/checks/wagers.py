"""Many bets as columns: what each risked and won, and what the rules expected of it."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from games.rules import koban
from games.rules.roulette_keys import POCKETS

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_RUNGS = np.array(koban.RUNG_HUNDREDTHS)


@dataclass(frozen=True, slots=True)
class Wagers:
    """One entry for each independent bet, in cents."""

    turnover: Ints
    wins: Ints
    expected: Floats
    variance: Floats
    # The most and the least that it could have won.
    best: Floats
    worst: Floats

    def __len__(self) -> int:
        return len(self.turnover)

    def __getitem__(self, chosen: Mask | Ints) -> "Wagers":
        return Wagers(*(getattr(self, column.name)[chosen] for column in fields(self)))


def spin_wagers(stakes: Ints, payouts: Ints, by_pocket: Floats) -> Wagers:
    """`by_pocket` has a row for each spin: its whole payout on each of the 37 pockets."""
    total = by_pocket.sum(axis=1)
    variance = (POCKETS * np.einsum("ij,ij->i", by_pocket, by_pocket) - total**2) / POCKETS**2
    best, worst = by_pocket.max(axis=1), by_pocket.min(axis=1)
    variance = np.where(best > worst, np.maximum(variance, 0), 0)
    return Wagers(stakes, payouts, total / POCKETS, variance, best, worst)


def pots(stakes: Ints, wins: Ints) -> Ints:
    return stakes * _RUNGS[wins] // 100


def flip_wagers(stakes: Ints, numbers: Ints, won: Mask) -> Wagers:
    """Each flip, by its ride's stake and its number in the ride."""
    next_pots = pots(stakes, numbers)
    half = next_pots / 2
    at_risk = pots(stakes, numbers - 1)
    return Wagers(at_risk, next_pots * won, half, half**2, 2 * half, np.zeros(len(half)))
