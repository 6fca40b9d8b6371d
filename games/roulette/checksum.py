"""A spin's checksum of its bets. Replay alone would pass one losing key swapped for another."""

import zlib
from collections.abc import Iterable

# Stored with every spin, so neither this nor the formula can change. A prime, and small enough
# for the product of two remainders to fit 64 bits.
MODULUS = 2**31 - 1


def key_number(key: str) -> int:
    return zlib.crc32(key.encode()) % MODULUS


def bets_checksum(bets: Iterable[tuple[str, int]]) -> int:
    """Of (normalised key, stake in cents) bets, in any order."""
    return sum(key_number(key) * cents for key, cents in bets) % MODULUS
