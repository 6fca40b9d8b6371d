"""Replaying rounds by the ten thousand. Each game's `audit` module registers how."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from games.core.stream import HashStream
from verification.reconciliation.checks.columns import Scope
from verification.reconciliation.checks.wagers import Floats, Ints, Mask, Wagers

# Above any stake or payout that the limits allow, and low enough for a batch's sums to fit 64 bits.
MAX_AUDITED_CENTS = 10**13


@dataclass(frozen=True, slots=True)
class Batch:
    """Rounds of one game and version, in order of id, as they stood at the period's end."""

    scope: Scope
    ids: Ints
    streams: NDArray[np.object_]
    nonces: Ints
    stakes: Ints
    # Zero for a round that was still open.
    payouts: Ints
    # BEFORE or DURING the period.
    created: Ints
    settled: Mask

    def __len__(self) -> int:
        return len(self.ids)

    def draws(self, places: Ints, cursors: Ints) -> Floats:
        """`HashStream.draw` for the rounds at these places."""
        streams, nonces = self.streams[places].tolist(), self.nonces[places].tolist()
        digests = b"".join(map(HashStream.digest, streams, nonces, cursors.tolist()))
        return np.frombuffer(digests, ">u8")[::4].astype(np.float64) / 2.0**64


@dataclass(frozen=True, slots=True)
class Replayed:
    # For each round: it differs from what its seeds and the rules give.
    wrong: Mask
    # The bets made in the period, and the place in the batch of each one's round.
    wagers: Wagers
    places: Ints
    by_kind: Mapping[str, Wagers] = field(default_factory=dict)
    # What the open rounds could have been cashed out for.
    open_pots_cents: int = 0


@dataclass(frozen=True, slots=True)
class Audit:
    game: str
    rules_version: int
    replay: Callable[[Batch], Replayed]
    # The titles of the game's bet kinds.
    kinds: Mapping[str, str] = field(default_factory=dict)


_registered: list[Audit] = []


def register(audit: Audit) -> None:
    _registered.append(audit)


@cache
def audits() -> list[Audit]:
    # Found on first use, so that a process which only takes bets need not load them.
    import_module("verification.reconciliation.checks.replays.koban")
    import_module("verification.reconciliation.checks.replays.roulette")
    return sorted(_registered, key=lambda audit: (audit.game, audit.rules_version))


def is_amount(cents: Ints, *, least: int) -> Mask:
    return (cents >= least) & (cents <= MAX_AUDITED_CENTS)
