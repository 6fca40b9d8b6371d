"""What the seals of a transfer and a wallet cover. Stored seals depend on it: never change it."""

from games.notary.keyring import Keyring, keyring
from games.wallet.models import Transfer, Wallet


def transfer_seal(t: Transfer, keys: Keyring) -> int:
    which, route = (t.player_id, t.sequence), (t.kind, t.source, t.target)
    amounts, links = (t.amount_cents, t.balance_after_cents), (t.round_id, t.partner_id)
    return keys.seal_values("transfer", *which, *route, *amounts, *links, t.created_at, t.reason)


def wallet_seal(w: Wallet, keys: Keyring) -> int:
    """Its count shows a transfer that was removed, and `keys_known` a signing key."""
    counts = w.balance_cents, w.transfers_made, w.keys_known
    return keys.seal_values("wallet", w.player_id, *counts, w.acted_at, w.found_altered_at)


def holds(row: Transfer | Wallet, keys: Keyring | None = None) -> bool:
    keys = keys or keyring()
    try:
        due = wallet_seal(row, keys) if isinstance(row, Wallet) else transfer_seal(row, keys)
    except TypeError:  # SQLite can hold bytes in any column.
        return False
    return row.seal == due
