"""The seals of a period's rounds and transfers.

What a row's seal covers is first put together from columns, which is quick. A row that does not
match so is read as a model and checked by the code that sealed it, which alone can fail it.
"""

import operator
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from games.notary.keyring import Keyring, keyring, sealed_text
from games.notary.seed_key import SeedKeyError
from games.players.locking import lock_player
from games.rounds.models import Round
from games.rounds.receipts import unsealed
from games.rules.ruleset import Rules
from games.storage.paging import M, slices
from games.storage.statements import fetch
from games.wallet import sealing
from games.wallet.models import Transfer
from verification.reconciliation.checks import columns, sql
from verification.reconciliation.checks.batches import Rounds
from verification.reconciliation.checks.columns import (
    DURING,
    Scope,
)
from verification.reconciliation.checks.findings import (
    MOST_NAMED,
    Check,
    Finding,
    about_player,
    more,
    stored_amount,
    stored_value,
)
from verification.reconciliation.checks.replays.readable import CORRUPTION
from verification.reconciliation.checks.result import Result
from verification.reconciliation.checks.transfers import ROUTES_OF_ROUNDS, Transfers

NOT_OURS = "fails its seal: it was added or changed outside the house."
_AT_ONCE = 500


def usable_keys() -> Keyring | None:
    """None if the keys are gone or changed, which `standing.check_house` names once."""
    try:
        return keyring()
    except SeedKeyError:
        return None


def unsealed_rounds(
    rounds: Rounds, rules: Rules, contents: Sequence[bytes], keys: Keyring
) -> list[int]:
    """Of one game and version. Without their `contents`, every one is read as a model."""
    suspect = np.ones(len(rounds), dtype=bool)
    if contents:
        heads = columns.as_bytes(
            *(rounds.public_ids, rounds.players, rounds.pairs, rounds.nonces, rounds.stakes),
            *(rounds.payouts, rounds.balances_after, rounds.created_at, rounds.settled_at),
            then=sealed_text([rules.game, rules.version, False, False]).encode(),
        )
        due = keys.seals("round", map(operator.add, heads, contents))
        suspect = np.frombuffer(due, ">i8") != rounds.seals
    return failing_rounds(rounds.ids[suspect].tolist())


def unsealed_transfers(transfers: Transfers, keys: Keyring) -> list[Finding]:
    sound = np.zeros(len(transfers.ids), dtype=bool)
    which = transfers.players, transfers.sequences, transfers.rounds
    numbers = *which, transfers.amounts, transfers.balances_after, transfers.created_at
    for place, route in enumerate(ROUTES_OF_ROUNDS):
        own = np.flatnonzero((transfers.routes == place) & (transfers.is_plain == 1))
        words = sealing.sealed_words(route.kind, route.source, route.target, False, None, "")
        due = keys.seals("transfer", columns.as_bytes(*(each[own] for each in numbers), then=words))
        sound[own] = np.frombuffer(due, ">i8") == transfers.seals[own]
    suspects = transfers.ids[~sound & (transfers.made == DURING)]
    return about_unsealed_transfers(sorted(suspects.tolist()), keys)


def failing_rounds(ids: list[int]) -> list[int]:
    suspects = (pk for some in slices(ids, _AT_ONCE) for pk in _unsealed_among(some))
    # A ride can go on between two reads, but not under its player's lock.
    return [pk for pk in suspects if _fails_for_certain(pk)]


def check_transfers_outside_play(scope: Scope) -> Result:
    """A round's own transfers are checked with it."""
    if (keys := usable_keys()) is None:
        return Result()
    rows = fetch(f"{sql.TRANSFERS_OUTSIDE_PLAY} AND {scope.holds('id')} ORDER BY id", scope.bounds)
    return Result(findings=about_unsealed_transfers([pk for (pk,) in rows], keys))


def about_unsealed_transfers(ids: list[int], keys: Keyring) -> list[Finding]:
    sound = {
        transfer.pk
        for some in slices(ids, _AT_ONCE)
        for transfer in readable_rows(Transfer.objects.all(), some)
        if sealing.holds(transfer, keys)
    }
    failing = [pk for pk in ids if pk not in sound]
    named = [about_transfer(pk, NOT_OURS) for pk in failing[:MOST_NAMED]]
    return named + more(Check.SEAL, len(failing))


def about_transfer(pk: int, detail: str) -> Finding:
    # SQLite can be made to hold a row without an id.
    player, kind, cents = next(iter(fetch(sql.TRANSFER_NAME, {"transfer": pk})), (None,) * 3)
    which = f"Transfer {pk} ({stored_value(kind)} of {stored_amount(cents)})"
    return about_player(Check.SEAL, player, f"{which} {detail}")


def readable_rows(rows: QuerySet[Any, M], ids: list[int]) -> list[M]:
    """Those with these ids, less any that is too corrupt to be read as a model."""
    try:
        return list(rows.filter(pk__in=ids))
    except CORRUPTION:
        return [row for pk in ids if len(ids) > 1 for row in readable_rows(rows, [pk])]


def _unsealed_among(ids: list[int]) -> list[int]:
    try:
        return sorted(unsealed(list(Round.objects.filter(pk__in=ids))))
    except CORRUPTION:
        return ids


def _fails_for_certain(pk: int) -> bool:
    try:
        played = Round.objects.get(pk=pk)
        # Inside a transaction nothing moves, and a read-only one can take no lock.
        may_move = played.is_open and not connection.in_atomic_block
        with lock_player(played.player_id) if may_move else nullcontext():
            return bool(_unsealed_among([pk]))
    except CORRUPTION:
        return True
