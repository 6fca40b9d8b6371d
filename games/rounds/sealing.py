"""What a round's seal covers. Stored seals depend on it: never change it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from games.core.fields import Record
from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.notary.keyring import Keyring, sealed_numbers, sealed_text
from games.rounds.models import Round
from games.storage.clock import microseconds


class Content(NamedTuple):
    """What a game stores of a round, as its `read_details` and `read_wager_times` give it."""

    details: Record
    wager_times: Sequence[datetime] = ()


def round_seal(r: Round, content: Content, keys: Keyring) -> int:
    """Of its id, eight numbers, two JSON values and its wagers' times, one after another."""
    unset = r.payout_cents is None, r.settled_at is None
    amounts = r.stake_cents, r.payout_cents or 0, r.balance_after_cents
    times = microseconds(r.created_at), 0 if r.settled_at is None else microseconds(r.settled_at)
    numbers = sealed_numbers(r.player_id, r.pair_id, r.nonce, *amounts, *times)
    text = sealed_text([r.game, r.rules_version, *unset]) + sealed_text(content.details)
    wager_times = sealed_numbers(*map(microseconds, content.wager_times))
    return keys.seal("round", r.public_id.bytes + numbers + text.encode() + wager_times)


def holds(played: Round, content: Content, keys: Keyring) -> bool:
    try:
        return played.seal == round_seal(played, content, keys)
    except TypeError:  # SQLite can hold bytes in any column.
        return False


def broken_seal() -> Refusal:
    detail = Message("The house's record of these seeds was altered. Please contact the operator.")
    return Refusal(Code.BROKEN_SEAL, detail)
