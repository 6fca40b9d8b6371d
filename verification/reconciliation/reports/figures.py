"""A report's figures, as it stores them and as several reports add up."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from verification.reconciliation.checks import martingale
from verification.reconciliation.checks.replays.batch import audits
from verification.reconciliation.checks.rtp import Line, add_lines

TRAILING_DAYS = 30


@dataclass(frozen=True, slots=True)
class Balances:
    """In cents. Opening and closing are the players' wallets, without stakes in play."""

    opening: int = 0
    grants: int = 0
    adjustments: int = 0
    stakes: int = 0
    payouts: int = 0
    closing: int = 0
    in_play: int = 0
    open_pots: int = 0

    @property
    def liability(self) -> int:
        """What the house would owe if every open ride were cashed out."""
        return self.closing + self.open_pots


BALANCE_NAMES = [column.name for column in fields(Balances)]


@dataclass(frozen=True, slots=True)
class Figures:
    balances: Balances
    games: list[Line]
    bet_kinds: list[Line]
    trailing: list[Line]

    @property
    def has_play(self) -> bool:
        return bool(self.games)

    @property
    def rounds(self) -> int:
        return sum(line.rounds for line in self.games)

    @property
    def stakes_cents(self) -> int:
        return sum(line.stakes_cents for line in self.games)

    @property
    def payouts_cents(self) -> int:
        return sum(line.payouts_cents for line in self.games)

    @property
    def ggr_cents(self) -> int:
        return self.stakes_cents - self.payouts_cents

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Figures":
        lines = ([Line(**line) for line in stored[name]] for name in _LINE_NAMES)
        return cls(Balances(**stored["balances"]), *lines)


_LINE_NAMES = ("games", "bet_kinds", "trailing")


def judged_sums(lines: Iterable[Line]) -> list[Line]:
    # Every game has a day line, a trailing line and one for each kind, played or not.
    threshold = martingale.house_threshold(sum(2 + len(audit.kinds) for audit in audits()))
    order = [kind for audit in audits() for kind in ("", *audit.kinds)]
    added = sorted(add_lines(lines), key=lambda line: (*line.key[:2], order.index(line.kind)))
    return [line.judged(threshold) for line in added]


def add_up(days: Sequence[Figures]) -> Figures:
    """Days in order, as one period: flows are summed, and RTP comes from the sums."""
    if not days:
        return Figures(Balances(), [], [], [])
    first, last = days[0].balances, days[-1].balances
    flows = {
        name: sum(getattr(day.balances, name) for day in days)
        for name in ("grants", "adjustments", "stakes", "payouts")
    }
    return Figures(
        balances=Balances(**{**asdict(last), **flows, "opening": first.opening}),
        games=judged_sums(line for day in days for line in day.games),
        bet_kinds=judged_sums(line for day in days for line in day.bet_kinds),
        trailing=days[-1].trailing,
    )
