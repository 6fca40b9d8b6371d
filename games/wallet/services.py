"""The only code that moves money. Callers hold the player's lock."""

from datetime import datetime

from django.db import connection
from django.db.transaction import TransactionManagementError

from games.core.cents import display_cents
from games.core.refusals import Code, Refusal
from games.storage import writes
from games.wallet.models import Account, Kind, Transfer, Wallet

Movement = tuple[Kind, Account, Account, int]


def refuse_unless_covered(wallet: Wallet, cents: int) -> None:
    if cents > wallet.balance_cents:
        balance = display_cents(wallet.balance_cents)
        detail = f"That needs {display_cents(cents)}, and the balance is {balance}."
        raise Refusal(Code.INSUFFICIENT_FUNDS, detail)


def grant(wallet: Wallet, *, cents: int, at: datetime, kind: Kind = Kind.GRANT) -> None:
    _move(wallet, [(kind, Account.GRANTS, Account.WALLET, cents)], at)


def adjust(wallet: Wallet, *, cents: int, reason: str, at: datetime) -> None:
    """A correction, up or down."""
    if not cents or not reason.strip():
        raise Refusal(Code.INVALID_REQUEST, "An adjustment needs an amount and a reason.")
    ends = (Account.ADJUSTMENTS, Account.WALLET)
    source, target = ends if cents > 0 else reversed(ends)
    _move(wallet, [(Kind.ADJUSTMENT, source, target, abs(cents))], at, reason=reason)


def take_stake(
    wallet: Wallet, *, round_id: int, stake_cents: int, payout_cents: int | None, at: datetime
) -> None:
    """A round's first action. With no payout decided yet, its stake is held in play."""
    target = Account.IN_PLAY if payout_cents is None else Account.HOUSE
    stake = (Kind.STAKE, Account.WALLET, target, stake_cents)
    _move(wallet, [stake, _payout(payout_cents or 0)], at, round_id=round_id)


def settle_held_stake(
    wallet: Wallet, *, round_id: int, stake_cents: int, payout_cents: int, at: datetime
) -> None:
    release = (Kind.RELEASE, Account.IN_PLAY, Account.HOUSE, stake_cents)
    _move(wallet, [release, _payout(payout_cents)], at, round_id=round_id)


def _payout(cents: int) -> Movement:
    return Kind.PAYOUT, Account.HOUSE, Account.WALLET, cents


def _move(
    wallet: Wallet,
    movements: list[Movement],
    at: datetime,
    *,
    round_id: int | None = None,
    reason: str = "",
) -> None:
    if not connection.in_atomic_block:
        raise TransactionManagementError("Money moves only under the player's lock.")
    transfers = []
    for kind, source, target, cents in movements:
        if cents == 0:
            continue
        transfer = Transfer(
            player_id=wallet.player_id,
            kind=kind,
            source=source,
            target=target,
            amount_cents=cents,
            round_id=round_id,
            reason=reason,
            created_at=at,
        )
        refuse_unless_covered(wallet, -transfer.wallet_change_cents)
        wallet.balance_cents += transfer.wallet_change_cents
        transfer.balance_after_cents = wallet.balance_cents
        transfers.append(transfer)
    writes.insert(transfers)
    writes.update(wallet, "balance_cents")
