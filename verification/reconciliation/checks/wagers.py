"""Many bets as columns: what each risked and won, and what the rules expected of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from games.rules.ruleset import Wager

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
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
    return Wagers(
        np.array([wager.turnover_cents for wager in wagers], dtype=np.int64),
        np.array([wager.wins_cents for wager in wagers], dtype=np.int64),
        *np.array([wager.odds for wager in wagers], dtype=np.float64).reshape(-1, 4).T,
    )
