"""`games.rules.koban.replay` over columns, and for open rides too."""

import numpy as np

from games.koban.models import Flip, Ride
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
from verification.reconciliation.checks.replays.batch import Audit, Batch, Replayed, register
from verification.reconciliation.checks.wagers import flip_wagers, pots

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
    )
    rides, found = locate(batch.ids, ids)
    numbers, calls, faces, made = (column[found] for column in flips)
    # An open ride may have gone on since; a settled one cannot have.
    later = (made == AFTER) & ~batch.settled[rides]
    legal = (numbers >= 1) & (numbers <= koban.MAX_FLIPS) & (calls != UNREADABLE) & (made != AFTER)
    wrong = np.zeros(size, dtype=bool)
    wrong[rides[~legal & ~later]] = True
    # In a fixed order, so that sums of floats do not depend on how the database read its rows.
    kept = np.flatnonzero(legal)[np.lexsort((numbers[legal], rides[legal]))]
    rides, numbers, calls, faces, made = (c[kept] for c in (rides, numbers, calls, faces, made))

    wrong[rides[faces != (batch.draws(rides, numbers - 1) >= 0.5)]] = True
    started = batch.created[rides]
    wrong[rides[(made < started) | ((numbers == 1) & (made != started))]] = True
    # One bit for each number: the flips must be 1, 2, 3 … with none missing or repeated.
    counts = np.bincount(rides, minlength=size).clip(max=koban.MAX_FLIPS)
    wrong |= (columns.total_by(rides, 1 << (numbers - 1), size) != (1 << counts) - 1) | (counts < 1)

    won = calls == faces
    wrong[rides[~won & (numbers != counts[rides])]] = True
    lost = np.bincount(rides[~won], minlength=size) > 0
    endings = np.select([lost, counts == koban.MAX_FLIPS], [_LOST, _TOP], _CASHED_OUT)
    final_pots = pots(batch.stakes, counts) * ~lost
    (recorded,) = columns.read_one_each(
        batch.scope, batch.ids, Ride._meta.db_table, ending=choice("ending", _ENDINGS)
    )
    wrong |= np.where(
        batch.settled,
        (recorded != endings) | (batch.payouts != final_pots),
        (recorded == UNREADABLE) | (endings != _CASHED_OUT),
    )

    during = made == DURING
    return Replayed(
        wrong=wrong,
        wagers=flip_wagers(batch.stakes[rides], numbers, won)[during],
        places=rides[during],
        open_pots_cents=int(final_pots[~batch.settled].sum()),
    )


register(Audit(game=koban.GAME, rules_version=koban.VERSION, replay=replay))
