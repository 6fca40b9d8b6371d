"""The checks on what belongs to no one day: keys, triggers, variants, wallets and seed pairs."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Min, Q, QuerySet

from games.notary.keyring import Keyring, keyring
from games.notary.seed_key import SeedKeyError
from games.rounds.contract import GAMES
from games.rounds.models import Round
from games.seeds import vault
from games.seeds.models import SeedPair, State
from games.storage import clock, guards
from games.storage.paging import keyset_pages
from games.storage.statements import fetch
from games.wallet import sealing
from games.wallet.models import Transfer, Wallet
from verification.reconciliation.checks import explanations, seals, sql
from verification.reconciliation.checks.findings import (
    MOST_NAMED,
    Check,
    Finding,
    about_pair,
    about_player,
    more,
)
from verification.reconciliation.checks.replays.readable import CORRUPTION
from verification.reconciliation.checks.result import Result
from verification.reconciliation.models import Report


def check_house(params: Mapping[str, Any]) -> Result:
    findings: list[Finding] = [
        {
            "check": Check.GUARDS,
            "detail": f"The triggers that keep {table} append-only are missing, off or changed.",
        }
        for table in sorted(_append_only_tables() - guards.guarded_tables(connection))
    ]
    try:
        findings += _undated_rows(params, keyring())
        findings += _altered_variants()
    except SeedKeyError as error:
        findings.append({"check": Check.SEAL, "detail": f"No seal can be checked. {error}"})
    return Result(findings=findings)


def check_players(params: Mapping[str, Any]) -> Result:
    if (keys := seals.usable_keys()) is None:
        return Result()
    found = [*_wallet_faults(params, keys), *_pair_faults(params, keys), *_chain_faults(params)]
    return Result(findings=found[:MOST_NAMED] + more(Check.SEAL, len(found)))


@cache
def _append_only_tables() -> set[str]:
    migrations = MigrationLoader(None).disk_migrations.values()
    steps = (step for migration in migrations for step in migration.operations)
    return {step.table for step in steps if isinstance(step, guards.AppendOnly)}


def _undated_rows(params: Mapping[str, Any], keys: Keyring) -> list[Finding]:
    """Rows dated before the first report or in the future, which no day's checks would meet."""
    opened = Report.objects.aggregate(at=Min("starts_at"))["at"] or params["start"]
    span = min(opened, params["start"]), max(clock.now(), params["end"])

    def outside(column: str) -> Q:
        return Q(**{f"{column}__lt": span[0]}) | Q(**{f"{column}__gte": span[1]})

    settled, still_open = Round.objects.filter(outside("settled_at")), Round.objects.open()
    rounds = [
        *settled.values_list("pk", flat=True),
        *still_open.filter(created_at__gte=span[1]).values_list("pk", flat=True),
    ]
    transfers = Transfer.objects.filter(outside("created_at")).values_list("pk", flat=True)
    return [
        *map(explanations.unsealed_round, seals.failing_rounds(rounds)[:MOST_NAMED]),
        *seals.about_unsealed_transfers(sorted(transfers), keys),
    ]


def _altered_variants() -> Iterator[Finding]:
    for game in GAMES.values():
        try:
            details = game.altered_variants()
        except CORRUPTION:
            details = [f"The record of one of the {game.title} is too corrupt to be read."]
        yield from (Finding(check=Check.SEAL, detail=detail) for detail in details)


def _wallet_faults(params: Mapping[str, Any], keys: Keyring) -> Iterator[Finding]:
    for ids in _ids(Wallet.objects.all(), params):
        wallets = {wallet.pk: wallet for wallet in seals.readable_rows(Wallet.objects.all(), ids)}
        for pk in ids:
            wallet = wallets.get(pk)
            if wallet is None or not sealing.holds(wallet, keys):
                yield about_player(Check.SEAL, pk, f"Its wallet {seals.NOT_OURS}")
            elif (at := wallet.found_altered_at) and at >= params["start"]:
                detail = (
                    f"Its wallet failed its seal at {clock.local_text(at)}, and was sealed again."
                )
                yield about_player(Check.SEAL, pk, detail)
            # A key may have been started since these were read.
            elif (
                wallet.keys_known > keys.signing_keys and wallet.keys_known > keyring().signing_keys
            ):
                yield about_player(
                    Check.SEAL, pk, "It has played under a signing key that is gone."
                )


def _pair_faults(params: Mapping[str, Any], keys: Keyring) -> Iterator[Finding]:
    due = SeedPair.objects.all()
    if not params.get("thorough"):
        # A pair never changes after its reveal, and the night that followed has checked it.
        due = due.exclude(state=State.REVEALED, revealed_at__lt=params["start"])
    for ids in _ids(due, params):
        pairs = seals.readable_rows(SeedPair.objects.all(), ids)
        sound = {pair.pk for pair in pairs if vault.is_sound(pair, keys)}
        for pk in (pk for pk in ids if pk not in sound):
            ((player, commitment),) = fetch(sql.PAIR_NAME, {"pair": pk})
            detail = "fails its seal, or does not hold the seed that it committed to."
            yield about_pair(Check.SEAL, player, commitment, detail)


def _chain_faults(params: Mapping[str, Any]) -> Iterator[Finding]:
    for player, commitment in fetch(sql.PAIRS_OUT_OF_ORDER, params):
        detail = "is out of place among its pairs: one was added, removed or set back."
        yield about_pair(Check.SEAL, player, commitment, detail)
    for (player,) in fetch(sql.HALF_REMOVED_PLAYERS, params):
        yield about_player(Check.SEAL, player, "Its wallet, or all its seed pairs, were removed.")


def _ids(rows: QuerySet[Any], params: Mapping[str, Any]) -> Iterator[list[int]]:
    rows = rows.filter(player__gte=params["first"], player__lte=params["last"])
    for page in keyset_pages(rows.values_list("pk", named=True)):
        yield [pk for (pk,) in page]
