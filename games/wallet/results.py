"""What play has won or lost a player."""

from collections.abc import Sequence
from datetime import datetime

from games.storage import sql, statements
from games.wallet.models import Wallet


def net_results_cents(wallet: Wallet, *, since: Sequence[datetime]) -> list[int]:
    """Payouts less stakes since each moment, in one statement. An open stake counts as lost."""
    moments = {f"since_{place}": moment for place, moment in enumerate(since)}
    columns = ", ".join(sql.balance_without_play(f"%({name})s") for name in moments)
    (balances,) = statements.fetch(f"SELECT {columns}", {"player": wallet.player_id, **moments})
    return [wallet.balance_cents - int(balance) for balance in balances]
