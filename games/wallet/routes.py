"""Every way in which money may move. The wallet writes these, and reconciliation expects them."""

from typing import NamedTuple

from games.wallet.models import Account, Kind


class Route(NamedTuple):
    kind: Kind
    source: Account
    target: Account
    # The figure of a report's balances that counts it. Empty if it touches no wallet.
    flow: str = ""
    of_a_round: bool = False


ROUTES = (
    GRANT := Route(Kind.GRANT, Account.GRANTS, Account.WALLET, "grants"),
    REFILL := Route(Kind.REFILL, Account.GRANTS, Account.WALLET, "grants"),
    CREDIT := Route(Kind.ADJUSTMENT, Account.ADJUSTMENTS, Account.WALLET, "adjustments"),
    DEBIT := Route(Kind.ADJUSTMENT, Account.WALLET, Account.ADJUSTMENTS, "adjustments"),
    STAKE := Route(Kind.STAKE, Account.WALLET, Account.HOUSE, "stakes", of_a_round=True),
    HOLD := Route(Kind.STAKE, Account.WALLET, Account.IN_PLAY, "stakes", of_a_round=True),
    RELEASE := Route(Kind.RELEASE, Account.IN_PLAY, Account.HOUSE, of_a_round=True),
    PAYOUT := Route(Kind.PAYOUT, Account.HOUSE, Account.WALLET, "payouts", of_a_round=True),
)

# Each flow's sign in "opening ± flows = closing". One that only leaves wallets is subtracted.
FLOWS = {
    flow: 1 if any(r.target == Account.WALLET for r in ROUTES if r.flow == flow) else -1
    for *_, flow, _of_a_round in ROUTES
    if flow
}
ROLL_FORWARD = " ".join(
    ["Opening", *(f"{'+' if FLOWS[flow] > 0 else '−'} {flow}" for flow in FLOWS)]
)
