"""Koban's rules version 1 over columns: a faster `readable.replay`."""

from functools import lru_cache

import numpy as np

from games.core.cents import format_cents
from games.koban.models import Flip, Ride
from games.notary.keyring import sealed_text
from games.rules import koban
from verification.reconciliation.checks import columns
from verification.reconciliation.checks.columns import (
    AFTER,
    DURING,
    UNREADABLE,
    choice,
    integer,
    locate,
    period,
)
from verification.reconciliation.checks.replays.batch import (
    Batch,
    Replayed,
    joined_by_round,
    texts_of,
)
from verification.reconciliation.checks.wagers import Ints, Mask, Wagers

_RUNGS = np.array(koban.V1.rung_hundredths)
# A ride's flips as one number, with a digit for each. The digit 0 is no flip.
_FLIPS = [None, *({"call": call, "face": face} for call in koban.FACES for face in koban.FACES)]
_ENDINGS = (*koban.ENDINGS, "")
_LOST, _CASHED_OUT, _TOP = map(_ENDINGS.index, (koban.LOST, koban.CASHED_OUT, koban.TOP))


def replay(batch: Batch) -> Replayed:
    size = len(batch)
    ids, *flips = columns.read(
        batch.scope,
        Flip._meta.db_table,
        "ride_id",
        number=integer("number"),
        call=choice("call", koban.FACES),
        face=choice("face", koban.FACES),
        made=period("made_at"),
        at=columns.Moment("made_at"),
    )
    rides, found = locate(batch.ids, ids)
    numbers, calls, faces, made, at = (column[found] for column in flips)
    # An open ride may have gone on since; a settled one cannot have.
    later = (made == AFTER) & ~batch.settled[rides]
    legal = (numbers >= 1) & (numbers <= koban.MAX_FLIPS) & (calls != UNREADABLE) & (made != AFTER)
    has_illegal_flip = batch.mask_of(rides[~legal & ~later])
    # In a fixed order, so that sums of floats do not depend on how the database read its rows.
    kept = np.flatnonzero(legal)[np.lexsort((numbers[legal], rides[legal]))]
    rides, numbers, calls, faces, made, at = (
        c[kept] for c in (rides, numbers, calls, faces, made, at)
    )
    counts = np.bincount(rides, minlength=size).clip(max=koban.MAX_FLIPS)
    won, started = calls == faces, batch.created[rides]

    wrong_face = faces != (batch.draws(rides, numbers - 1) >= 0.5)
    misdated = (made < started) | ((numbers == 1) & (made != started))
    lost_yet_not_last = ~won & (numbers != counts[rides])
    has_wrong_flip = batch.mask_of(rides[wrong_face | misdated | lost_yet_not_last])
    # One bit for each number: the flips must be 1, 2, 3 … with none missing or repeated.
    number_bits = columns.total_by(rides, 1 << (numbers - 1), size)
    misnumbered = (number_bits != (1 << counts) - 1) | (counts < 1)

    lost = batch.mask_of(rides[~won])
    endings = np.select([lost, counts == koban.MAX_FLIPS], [_LOST, _TOP], _CASHED_OUT)
    final_pots = _pots(batch.stakes, counts) * ~lost
    (recorded,) = columns.read_one_each(
        batch.scope, batch.ids, Ride._meta.db_table, ending=choice("ending", _ENDINGS)
    )
    wrongly_settled = batch.settled & ((recorded != endings) | (batch.payouts != final_pots))
    wrongly_open = ~batch.settled & ((recorded == UNREADABLE) | (endings != _CASHED_OUT))

    digits = (1 + calls * len(koban.FACES) + faces) * len(_FLIPS) ** (numbers - 1)
    details = texts_of(_sealed_ride, columns.total_by(rides, digits, size), recorded, batch.payouts)
    times = joined_by_round(rides, np.array(columns.as_bytes(at), dtype=object), size)
    during = made == DURING
    return Replayed(
        wrong=has_illegal_flip | has_wrong_flip | misnumbered | wrongly_settled | wrongly_open,
        wagers=flip_wagers(batch.stakes[rides], numbers, won)[during],
        places=rides[during],
        open_pots_cents=int(final_pots[~batch.settled].sum()),
        contents=(details + times).tolist(),
    )


@lru_cache(maxsize=2**14)
def _sealed_ride(digits: int, ending: int, pot_cents: int) -> str:
    flips = []
    while digits:
        digits, digit = divmod(digits, len(_FLIPS))
        flips.append(_FLIPS[digit])
    return sealed_text({"flips": flips, "pot": format_cents(pot_cents), "ending": _ENDINGS[ending]})


def _pots(stakes: Ints, wins: Ints) -> Ints:
    return stakes * _RUNGS[wins] // 100


def flip_wagers(stakes: Ints, numbers: Ints, won: Mask) -> Wagers:
    """Each flip, by its ride's stake and its number in the ride."""
    next_pots = _pots(stakes, numbers)
    half = next_pots / 2
    at_risk = _pots(stakes, numbers - 1)
    return Wagers(at_risk, next_pots * won, half, half**2, 2 * half, np.zeros(len(half)))
