"""A spin's checksum of its bets. Replay alone would pass one losing key swapped for another."""

import zlib
from collections.abc import Mapping

from games.rules.keys import BetKey

# Stored with every spin, so neither this nor the formula can change. A prime, and small enough
# for the product of two remainders to fit 64 bits.
MODULUS = 2**31 - 1


def key_number(key: BetKey) -> int:
    return zlib.crc32(key.text.encode()) % MODULUS


def bets_checksum(stakes: Mapping[BetKey, int]) -> int:
    return sum(key_number(key) * cents for key, cents in stakes.items()) % MODULUS
