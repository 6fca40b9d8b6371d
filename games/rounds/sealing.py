"""What a round's seal covers. Stored seals depend on it: never change it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from games.core.fields import Record
from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.notary.keyring import Keyring
from games.rounds.models import Round


class Content(NamedTuple):
    """What a game stores of a round, as its `read_details` and `read_wager_times` give it."""

    details: Record
    wager_times: Sequence[datetime] = ()


def round_seal(r: Round, content: Content, keys: Keyring) -> int:
    which = r.public_id.hex, r.player_id, r.pair_id, r.nonce, r.game, r.rules_version
    amounts = r.stake_cents, r.payout_cents, r.balance_after_cents
    return keys.seal_values("round", *which, *amounts, r.created_at, r.settled_at, content)


def holds(played: Round, content: Content, keys: Keyring) -> bool:
    try:
        return played.seal == round_seal(played, content, keys)
    except TypeError:  # SQLite can hold bytes in any column.
        return False


def broken_seal() -> Refusal:
    detail = Message("The house's record of these seeds was altered. Please contact the operator.")
    return Refusal(Code.BROKEN_SEAL, detail)
