"""`games.rules.roulette.replay` over columns."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from games.core.refusals import Refusal
from games.roulette.checksum import MODULUS, key_number
from games.roulette.models import Bet, Spin
from games.rules import roulette
from games.rules.roulette_keys import KINDS, POCKETS, parse_key
from verification.reconciliation.checks import columns
from verification.reconciliation.checks.columns import (
    DURING,
    UNREADABLE,
    Text,
    integer,
    locate,
    total_by,
)
from verification.reconciliation.checks.replays.batch import (
    Audit,
    Batch,
    Replayed,
    is_amount,
    register,
)
from verification.reconciliation.checks.wagers import Ints, Wagers, spin_wagers

_PREFIXES = list(KINDS)


def replay(batch: Batch) -> Replayed:
    size = len(batch)
    draws = batch.draws(np.arange(size), np.zeros(size, dtype=np.int64))
    pockets = np.minimum((draws * POCKETS).astype(np.int64), POCKETS - 1)
    recorded, checksums = columns.read_one_each(
        batch.scope,
        batch.ids,
        Spin._meta.db_table,
        pocket=integer("pocket"),
        checksum=integer("bets_checksum"),
    )
    wrong = (recorded != pockets) | ~batch.settled | (batch.created != DURING)

    ids, texts, stakes, payouts = columns.read(
        batch.scope,
        Bet._meta.db_table,
        "spin_id",
        key=Text("key"),
        stake=integer("stake_cents"),
        payout=integer("payout_cents"),
    )
    keys, kinds, numbers, returns = _key_table(texts)
    spins, found = locate(batch.ids, ids)
    keys, stakes, payouts = keys[found], stakes[found], payouts[found]
    legal = (kinds[keys] != UNREADABLE) & is_amount(stakes, least=1) & is_amount(payouts, least=0)
    wrong[spins[~legal]] = True
    spins, keys, stakes, payouts = spins[legal], keys[legal], stakes[legal], payouts[legal]

    wrong[spins[payouts != stakes * returns[keys, pockets[spins]]]] = True
    wrong |= total_by(spins, stakes, size) != batch.stakes
    wrong |= total_by(spins, payouts, size) != batch.payouts
    terms = numbers[keys] * (stakes % MODULUS) % MODULUS
    wrong |= total_by(spins, terms, size) % MODULUS != checksums
    wrong |= np.bincount(spins, minlength=size) > roulette.MAX_KEYS
    placed = np.sort(spins * len(kinds) + keys)
    wrong[placed[1:][placed[1:] == placed[:-1]] // len(kinds)] = True

    def together(groups: Ints, count: int) -> Wagers:
        table = csr_array((stakes.astype(np.float64), (groups, keys)), (count, len(kinds)))
        staked, paid = total_by(groups, stakes, count), total_by(groups, payouts, count)
        return spin_wagers(staked, paid, table @ returns.astype(np.float64))

    kinds_in_spins, groups = np.unique(kinds[keys] * size + spins, return_inverse=True)
    of_kinds, kind_of = together(groups, len(kinds_in_spins)), kinds_in_spins // size
    return Replayed(
        wrong=wrong,
        wagers=together(spins, size)[batch.settled],
        places=np.flatnonzero(batch.settled),
        by_kind={_PREFIXES[kind]: of_kinds[kind_of == kind] for kind in np.unique(kind_of)},
    )


def _key_table(texts: list[bytes]) -> tuple[Ints, Ints, Ints, Ints]:
    """Each bet's row among the distinct keys; their kinds, numbers and returns by pocket."""
    row_of = {text: row for row, text in enumerate(sorted(set(texts)))}
    table = np.array([_key_row(text) for text in row_of], dtype=np.int64).reshape(-1, 2 + POCKETS)
    rows = np.fromiter(map(row_of.__getitem__, texts), np.int64, len(texts))
    return rows, table[:, 0], table[:, 1], table[:, 2:]


@lru_cache(maxsize=4096)
def _key_row(stored: bytes) -> list[int]:
    text = stored.decode(errors="replace")
    try:
        key = parse_key(text)
    except Refusal:
        key = None
    if key is None or key.text != text:
        return [UNREADABLE, 0] + [0] * POCKETS
    returns = [key.payout_cents(1, pocket) for pocket in range(POCKETS)]
    return [_PREFIXES.index(key.kind.prefix), key_number(text), *returns]


register(
    Audit(
        game=roulette.GAME,
        rules_version=roulette.VERSION,
        replay=replay,
        kinds={prefix: kind.title for prefix, kind in KINDS.items()},
    )
)
