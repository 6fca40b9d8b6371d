"""Roulette's rules version 1 over columns: a faster `readable.replay`."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from games.core.cents import format_cents
from games.core.refusals import Refusal
from games.notary.keyring import sealed_text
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
    Batch,
    Replayed,
    is_amount,
    joined_by_round,
    texts_of,
)
from verification.reconciliation.checks.wagers import Floats, Ints, Wagers

_PREFIXES = list(KINDS)
_SEALED_SPIN = b'{"bets":[%s],"pocket":%d}'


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
    wrong_pocket = recorded != pockets
    not_settled_at_once = ~batch.settled | (batch.created != DURING)

    ids, bet_ids, texts, stakes, payouts = columns.read(
        batch.scope,
        Bet._meta.db_table,
        "spin_id",
        id="id",
        key=Text("key"),
        stake=integer("stake_cents"),
        payout=integer("payout_cents"),
    )
    distinct = sorted(set(texts))
    keys, kinds, numbers, returns = _key_table(texts, distinct)
    spins, found = locate(batch.ids, ids)
    in_order = np.flatnonzero(found)[np.lexsort((bet_ids[found], spins))]
    bets = texts_of(
        lambda key, *amounts: _sealed_bet(distinct[key], *amounts),
        *(column[in_order] for column in (keys, stakes, payouts)),
    )
    in_turn = np.sort(spins)
    bets[np.flatnonzero(np.diff(in_turn) == 0)] += np.array(b",", dtype=object)
    listed = joined_by_round(in_turn, bets, size).tolist()
    keys, stakes, payouts = keys[found], stakes[found], payouts[found]
    legal = (kinds[keys] != UNREADABLE) & is_amount(stakes, least=1) & is_amount(payouts, least=0)
    has_illegal_bet = batch.mask_of(spins[~legal])
    spins, keys, stakes, payouts = spins[legal], keys[legal], stakes[legal], payouts[legal]

    has_mispaid_bet = batch.mask_of(spins[payouts != stakes * returns[keys, pockets[spins]]])
    wrong_stake = total_by(spins, stakes, size) != batch.stakes
    wrong_payout = total_by(spins, payouts, size) != batch.payouts
    terms = numbers[keys] * (stakes % MODULUS) % MODULUS
    wrong_checksum = total_by(spins, terms, size) % MODULUS != checksums
    too_many_keys = np.bincount(spins, minlength=size) > roulette.MAX_KEYS
    placed = np.sort(spins * len(kinds) + keys)
    has_repeated_key = batch.mask_of(placed[1:][placed[1:] == placed[:-1]] // len(kinds))
    wrong_bets = has_illegal_bet | has_mispaid_bet | has_repeated_key | too_many_keys
    wrong_sums = wrong_stake | wrong_payout | wrong_checksum

    def together(groups: Ints, count: int) -> Wagers:
        table = csr_array((stakes.astype(np.float64), (groups, keys)), (count, len(kinds)))
        staked, paid = total_by(groups, stakes, count), total_by(groups, payouts, count)
        return spin_wagers(staked, paid, table @ returns.astype(np.float64))

    kinds_in_spins, groups = np.unique(kinds[keys] * size + spins, return_inverse=True)
    of_kinds, kind_of = together(groups, len(kinds_in_spins)), kinds_in_spins // size
    return Replayed(
        wrong=wrong_pocket | not_settled_at_once | wrong_bets | wrong_sums,
        wagers=together(spins, size)[batch.settled],
        places=np.flatnonzero(batch.settled),
        by_kind={_PREFIXES[kind]: of_kinds[kind_of == kind] for kind in np.unique(kind_of)},
        contents=[_SEALED_SPIN % each for each in zip(listed, recorded.tolist(), strict=True)],
    )


@lru_cache(maxsize=2**16)
def _sealed_bet(key: bytes, stake_cents: int, payout_cents: int) -> str:
    amounts = {"stake": format_cents(stake_cents), "payout": format_cents(payout_cents)}
    return sealed_text({"key": key.decode(errors="replace"), **amounts})


def _key_table(texts: list[bytes], distinct: list[bytes]) -> tuple[Ints, Ints, Ints, Ints]:
    """Each bet's row among the distinct keys; their kinds, numbers and returns by pocket."""
    row_of = {text: row for row, text in enumerate(distinct)}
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


def spin_wagers(stakes: Ints, payouts: Ints, by_pocket: Floats) -> Wagers:
    """`by_pocket` has a row for each spin: its whole payout on each of the 37 pockets."""
    total = by_pocket.sum(axis=1)
    variance = (POCKETS * np.einsum("ij,ij->i", by_pocket, by_pocket) - total**2) / POCKETS**2
    # Along rows this short, NumPy finds the place of an extreme twice as fast as its value.
    rows = np.arange(len(by_pocket))
    best, worst = by_pocket[rows, by_pocket.argmax(1)], by_pocket[rows, by_pocket.argmin(1)]
    variance = np.where(best > worst, np.maximum(variance, 0), 0)
    return Wagers(stakes, payouts, total / POCKETS, variance, best, worst)
