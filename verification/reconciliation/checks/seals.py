"""The seals of a period's rounds and transfers.

Each row's sealed text is first put together from columns, which is quick. A row that does not
match so is read as a model and checked by the code that sealed it, which alone can fail it.
"""

from collections.abc import Iterator, Sequence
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
from games.storage.paging import M
from games.storage.statements import fetch
from games.wallet import sealing
from games.wallet.models import Transfer
from games.wallet.routes import ROUTES
from verification.reconciliation.checks import columns, sql
from verification.reconciliation.checks.columns import (
    DURING,
    UNREADABLE,
    Scope,
    Text,
    integer,
    microseconds,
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
from verification.reconciliation.checks.replays.batch import Batch
from verification.reconciliation.checks.replays.readable import CORRUPTION
from verification.reconciliation.checks.result import Result

NOT_OURS = "fails its seal: it was added or changed outside the house."
_AT_ONCE = 500
_SEALED_ROUTES = [sealed_text([route.kind, route.source, route.target])[1:-1] for route in ROUTES]


def usable_keys() -> Keyring | None:
    """None if the keys are gone or changed, which `standing.check_house` names once."""
    try:
        return keyring()
    except SeedKeyError:
        return None


def unsealed_rounds(batch: Batch, contents: Sequence[str], keys: Keyring) -> list[int]:
    matching: set[int] = set()
    if contents:
        ids, public_ids, *stored = columns.read(
            batch.scope,
            Round._meta.db_table,
            "id",
            public_id=Text("replace(CAST(public_id AS text), '-', '')"),
            **{name: integer(name) for name in ("player_id", "pair_id", "nonce", "stake_cents")},
            **{name: integer(name) for name in ("payout_cents", "balance_after_cents")},
            **{name: microseconds(name) for name in ("created_at", "settled_at")},
            seal=integer("seal"),
        )
        places, found = columns.locate(batch.ids, ids)
        rules = sealed_text([batch.rules.game, batch.rules.version])[1:-1]
        text, seal = f'["%s",%d,%d,%d,{rules},%d,%d,%d,%d,%d,%s]'.encode(), keys.sealer("round")
        rows = zip(
            *(
                column[found].tolist()
                for column in (ids, np.array(public_ids, dtype=object), *stored)
            ),
            places.tolist(),
            strict=True,
        )
        matching = {
            pk
            for pk, *values, its_seal, place in rows
            if seal(text % (*values, contents[place].encode())) == its_seal
        }
    return failing_rounds([pk for pk in batch.ids.tolist() if pk not in matching])


def failing_rounds(ids: list[int]) -> list[int]:
    suspects = (pk for some in _in_pages(ids) for pk in _unsealed_among(some))
    # A ride can go on between two reads, but not under its player's lock.
    return [pk for pk in suspects if _fails_for_certain(pk)]


def check_transfer_seals(scope: Scope) -> Result:
    if (keys := usable_keys()) is None:
        return Result()
    ids, made, routes, *stored = columns.read(
        scope,
        Transfer._meta.db_table,
        "id",
        made=columns.period("created_at"),
        route=columns.first_true(
            f"{sql.takes_route(route)} AND reason = '' AND partner_id IS NULL" for route in ROUTES
        ),
        **{name: integer(name) for name in ("player_id", "sequence", "amount_cents")},
        **{name: integer(name) for name in ("balance_after_cents", "round_id")},
        at=microseconds("created_at"),
        seal=integer("seal"),
    )
    texts = [f'[%d,%d,{route},%d,%d,%d,null,%d,""]'.encode() for route in _SEALED_ROUTES]
    seal = keys.sealer("transfer")
    rows = zip(*(column[made == DURING].tolist() for column in (ids, routes, *stored)), strict=True)
    suspects = [
        pk
        for pk, route, *values, its_seal in rows
        if route == UNREADABLE or seal(texts[route] % tuple(values)) != its_seal
    ]
    return Result(findings=about_unsealed_transfers(sorted(suspects), keys))


def about_unsealed_transfers(ids: list[int], keys: Keyring) -> list[Finding]:
    sound = {
        transfer.pk
        for some in _in_pages(ids)
        for transfer in readable_rows(Transfer.objects.all(), some)
        if sealing.holds(transfer, keys)
    }
    failing = [pk for pk in ids if pk not in sound]
    named = [about_transfer(pk, NOT_OURS) for pk in failing[:MOST_NAMED]]
    return named + more(Check.SEAL, len(failing))


def about_transfer(pk: int, detail: str) -> Finding:
    ((player, kind, cents),) = fetch(sql.TRANSFER_NAME, {"transfer": pk})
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


def _in_pages(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + _AT_ONCE] for start in range(0, len(ids), _AT_ONCE))
