"""Each round's transfers against its stake and payout."""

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
from verification.reconciliation.checks.wagers import Mask

_ROUTES = (STAKE, PAYOUT, HOLD, RELEASE)
_TAKEN, _PAID, _HELD, _RELEASED = range(len(_ROUTES))


def check_transfers(scope: Scope, rounds: Rounds) -> tuple[Mask, int]:
    """Which rounds' transfers are wrong, and how many of the period's belong to these rounds."""
    ids, *transfers = columns.read(
        scope,
        Transfer._meta.db_table,
        "round_id",
        route=columns.first_true(map(takes_route, _ROUTES)),
        player=integer("player_id"),
        amount=integer("amount_cents"),
        balance_after=integer("balance_after_cents"),
        made=period("created_at"),
    )
    places, found = columns.locate(rounds.ids, ids)
    transfers = [column[found] for column in transfers]
    # An open ride may have ended since; a settled round can have nothing more to come.
    due = (transfers[-1] != AFTER) | rounds.settled[places]
    places, routes, players, amounts, balances, made = (c[due] for c in (places, *transfers))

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
        np.bincount(places[routes == route], minlength=len(rounds)) for route in range(len(_ROUTES))
    )
    at_once = rounds.settled & (rounds.created == DURING)
    wrongly_staked = (taken + held != 1) | (taken > at_once)
    wrongly_released = released != held * rounds.settled
    wrongly_paid = paid != (rounds.payouts > 0)
    wrong = wrongly_staked | wrongly_released | wrongly_paid
    wrong[places[unknown_route | wrong_player | wrong_amount | misdated | wrong_balance]] = True
    return wrong, int(np.count_nonzero(made == DURING))
