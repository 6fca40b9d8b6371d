"""What a replay of many rounds takes, and what it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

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
    # For each round, if its rules have variants. Empty for a round too corrupt to say.
    variants: Sequence[str] = ()
    # Each settled round's `Content` as its seal has it, if the replay can say so quickly.
    contents: Sequence[bytes] = ()


def is_amount(cents: Ints, *, least: int) -> Mask:
    return (cents >= least) & (cents <= MAX_CHECKED_CENTS)


def texts_of(write: Callable[..., str], *columns: Ints) -> NDArray[np.object_]:
    """`write` of each row as bytes, called once for each different row."""
    order = np.lexsort(columns)
    rows = np.column_stack(columns)[order]
    is_new = np.ones(len(rows), dtype=bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    distinct = np.array([write(*row).encode() for row in rows[is_new].tolist()], dtype=object)
    texts = np.empty(len(rows), dtype=object)
    texts[order] = distinct[is_new.cumsum() - 1]
    return texts


def joined_by_round(places: Ints, texts: NDArray[np.object_], size: int) -> NDArray[np.object_]:
    """For each round, its bytes one after another. They come in the order of their rounds."""
    firsts = np.flatnonzero(np.diff(places, prepend=-1))
    joined = np.full(size, b"", dtype=object)
    joined[places[firsts]] = np.add.reduceat(texts, firsts)
    return joined
