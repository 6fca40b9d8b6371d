"""Each round's transfers against its stake and payout."""

import numpy as np

from games.wallet.models import Account, Kind, Transfer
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
from verification.reconciliation.checks.wagers import Mask

_ROUTES = (
    (Kind.STAKE, Account.WALLET, Account.HOUSE),
    (Kind.PAYOUT, Account.HOUSE, Account.WALLET),
    (Kind.STAKE, Account.WALLET, Account.IN_PLAY),
    (Kind.RELEASE, Account.IN_PLAY, Account.HOUSE),
)
_TAKEN, _PAID, _HELD, _RELEASED = range(len(_ROUTES))


def check_transfers(scope: Scope, rounds: Rounds) -> tuple[Mask, int]:
    """Which rounds' transfers are wrong, and how many of the period's belong to these rounds."""
    ids, *transfers = columns.read(
        scope,
        Transfer._meta.db_table,
        "round_id",
        route=columns.first_true(
            f"kind = '{kind}' AND target = '{target}' AND source = '{source}'"
            for kind, source, target in _ROUTES
        ),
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
    misfits = (
        (routes == UNREADABLE)
        | (players != rounds.players[places])
        | (amounts != np.where(routes == _PAID, payouts, rounds.stakes[places]))
        | (made != np.where(stakes, rounds.created[places], DURING))
        # A round keeps the balance of its last action, which a held stake need not be part of.
        | np.where(routes == _HELD, balances < 0, balances != balances_due)
    )
    taken, paid, held, released = (
        np.bincount(places[routes == route], minlength=len(rounds)) for route in range(len(_ROUTES))
    )
    at_once = rounds.settled & (rounds.created == DURING)
    wrong = (taken + held != 1) | (taken > at_once) | (released != held * rounds.settled)
    wrong |= paid != (rounds.payouts > 0)
    wrong[places[misfits]] = True
    return wrong, int(np.count_nonzero(made == DURING))
