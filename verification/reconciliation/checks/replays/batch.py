"""What a replay of many rounds takes, and what it gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from games.core.stream import HashStream
from games.rules.ruleset import Rules
from verification.reconciliation.checks.columns import Scope
from verification.reconciliation.checks.wagers import Floats, Ints, Mask, Wagers

# Above any stake or payout that the limits allow, and low enough for a batch's sums to fit 64 bits.
MAX_CHECKED_CENTS = 10**13


@dataclass(frozen=True, slots=True)
class Batch:
    """Rounds of one game and version, in order of id, as they stood at the period's end."""

    rules: Rules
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

    def mask_of(self, places: Ints) -> Mask:
        """For each round, whether its place is among these."""
        return np.bincount(places, minlength=len(self)) > 0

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
    # Each settled round's `Content` as its seal has it, if the replay can say so quickly.
    contents: Sequence[str] = ()


def is_amount(cents: Ints, *, least: int) -> Mask:
    return (cents >= least) & (cents <= MAX_CHECKED_CENTS)


def joined_by_round(places: Ints, texts: Iterable[str], size: int) -> list[str]:
    """For each round, its texts with commas between. They come in the order of their rounds."""
    ends = np.bincount(places, minlength=size).cumsum().tolist()
    listed = list(texts)
    return [",".join(listed[start:end]) for start, end in pairwise([0, *ends])]
