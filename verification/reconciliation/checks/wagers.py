"""Many bets as columns: what each risked and won, and what the rules expected of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from games.rules.ruleset import Wager

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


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


def as_columns(wagers: Sequence[Wager]) -> Wagers:
    figures = []
    for wager in wagers:
        expected = sum(chance * cents for chance, cents in wager.outcomes)
        variance = sum(chance * cents**2 for chance, cents in wager.outcomes) - expected**2
        possible = [cents for chance, cents in wager.outcomes if chance]
        figures.append((expected, variance, max(possible), min(possible)))
    return Wagers(
        np.array([wager.turnover_cents for wager in wagers], dtype=np.int64),
        np.array([wager.wins_cents for wager in wagers], dtype=np.int64),
        *np.array(figures, dtype=np.float64).reshape(-1, 4).T,
    )
