"""Drawing rows from weighted tables, tens of thousands at a time."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]

_STOP_BITS = 12
STOPS = 2**_STOP_BITS


class Reels:
    """One or more tables, whose rows are numbered right through.

    Each table is laid out on a reel of equal stops, so most draws are one look-up. A stop that
    two rows share is settled by a second, finer draw, so no chance is rounded to the stops.
    """

    def __init__(self, tables: Iterable[Iterable[float]]) -> None:
        sums = [np.cumsum(list(chances)) for chances in tables]
        self._row_ends = np.concatenate(
            [(number + running / running[-1]) * STOPS for number, running in enumerate(sums)]
        )
        stops = np.arange(len(sums) * STOPS)
        rows = np.searchsorted(self._row_ends, stops, side="right")
        self._row_at = np.where(self._row_ends[rows] >= stops + 1, rows, -1)

    def draw(self, random: np.random.Generator, count: int, reel: Rows | None = None) -> Rows:
        """A row for each of `count` bonuses. `reel` is each one's table number times STOPS."""
        bits = random.bit_generator.random_raw((count + 3) // 4).view(np.uint16)[:count]
        stops = (bits >> (16 - _STOP_BITS)).astype(np.intp)
        if reel is not None:
            stops += reel
        rows = look_up(self._row_at, stops)
        shared = np.flatnonzero(rows < 0)
        if len(shared):
            starts = stops[shared]
            points = np.minimum(starts + random.random(len(shared)), np.nextafter(starts + 1, 0))
            rows[shared] = np.searchsorted(self._row_ends, points, side="right")
        return rows


def look_up(values: NDArray, rows: Rows) -> NDArray:
    """`values[rows]`, without the bounds check that would double its time."""
    return values.take(rows, mode="wrap")
