"""Each round's transfers against its stake and payout."""

from typing import NamedTuple

import numpy as np

from games.wallet.models import Transfer
from games.wallet.routes import HOLD, PAYOUT, RELEASE, STAKE
from verification.reconciliation.checks import columns
from verification.reconciliation.checks.batches import Rounds
from verification.reconciliation.checks.columns import (
    AFTER,
    DURING,
    UNREADABLE,
    Scope,
    integer,
    period,
)
from verification.reconciliation.checks.sql import takes_route
from verification.reconciliation.checks.wagers import Ints, Mask

ROUTES_OF_ROUNDS = (STAKE, PAYOUT, HOLD, RELEASE)
_TAKEN, _PAID, _HELD, _RELEASED = range(len(ROUTES_OF_ROUNDS))


class Transfers(NamedTuple):
    rounds: Ints
    ids: Ints
    # A place in `ROUTES_OF_ROUNDS`.
    routes: Ints
    # 1 if it has no reason and no partner, as a round's never has.
    is_plain: Ints
    players: Ints
    sequences: Ints
    amounts: Ints
    balances_after: Ints
    made: Ints
    created_at: Ints
    seals: Ints


def read_transfers(scope: Scope, rounds: Rounds) -> Transfers:
    """Those that name one of these rounds."""
    stored = columns.read(
        scope,
        Transfer._meta.db_table,
        "round_id",
        id=integer("id"),
        route=columns.first_true(map(takes_route, ROUTES_OF_ROUNDS)),
        is_plain="CASE WHEN reason = '' AND partner_id IS NULL THEN 1 ELSE 0 END",
        player=integer("player_id"),
        sequence=integer("sequence"),
        amount=integer("amount_cents"),
        balance_after=integer("balance_after_cents"),
        made=period("created_at"),
        created_at=columns.Moment("created_at"),
        seal=integer("seal"),
    )
    _, found = columns.locate(rounds.ids, stored[0])
    return Transfers(*(column[found] for column in stored))


def check_transfers(transfers: Transfers, rounds: Rounds) -> tuple[Mask, int]:
    """Which rounds' transfers are wrong, and how many of the period's belong to these rounds."""
    places = np.searchsorted(rounds.ids, transfers.rounds)
    # An open ride may have ended since; a settled round can have nothing more to come.
    due = (transfers.made != AFTER) | rounds.settled[places]
    places, routes, players, made = (
        column[due] for column in (places, transfers.routes, transfers.players, transfers.made)
    )
    amounts, balances = transfers.amounts[due], transfers.balances_after[due]

    stakes = (routes == _TAKEN) | (routes == _HELD)
    payouts = rounds.payouts[places]
    balances_due = rounds.balances_after[places] - payouts * (routes != _PAID)
    unknown_route = routes == UNREADABLE
    wrong_player = players != rounds.players[places]
    wrong_amount = amounts != np.where(routes == _PAID, payouts, rounds.stakes[places])
    misdated = made != np.where(stakes, rounds.created[places], DURING)
    # A round keeps the balance of its last action, which a held stake need not be part of.
    wrong_balance = np.where(routes == _HELD, balances < 0, balances != balances_due)

    taken, paid, held, released = (
        np.bincount(places[routes == route], minlength=len(rounds))
        for route in (_TAKEN, _PAID, _HELD, _RELEASED)
    )
    at_once = rounds.settled & (rounds.created == DURING)
    wrongly_staked = (taken + held != 1) | (taken > at_once)
    wrongly_released = released != held * rounds.settled
    wrongly_paid = paid != (rounds.payouts > 0)
    wrong = wrongly_staked | wrongly_released | wrongly_paid
    wrong[places[unknown_route | wrong_player | wrong_amount | misdated | wrong_balance]] = True
    return wrong, int(np.count_nonzero(made == DURING))
