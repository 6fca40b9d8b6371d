"""Seals the rows that were made before there were seals, as they stand."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.db import migrations, models

from games.core.cents import format_cents
from games.notary.keyring import Keyring, keyring, new_wrapped_keys
from games.rounds.sealing import Content, round_seal
from games.rules import koban
from games.seeds.sealing import pair_seal
from games.seeds.vault import check_seed_key
from games.storage.guards import AppendOnly, remove_guard
from games.storage.paging import keyset_pages
from games.wallet.sealing import transfer_seal, wallet_seal
from verification.reconciliation.checks.replays.readable import CORRUPTION
from verification.reconciliation.checks.seals import readable_rows
from verification.reconciliation.reports.sealing import report_seal


def seal_the_books(apps: Any, editor: Any) -> None:
    pairs, wallets = apps.get_model("seeds.SeedPair"), apps.get_model("wallet.Wallet")
    if not pairs.objects.exists():
        return
    # Under a wrong seed key, the new keys would be lost to the right one.
    check_seed_key(pairs)
    keys = keyring(apps.get_model("notary.WrappedKeys").objects.create(wrapped=new_wrapped_keys()))
    remove_guard(editor.connection, "wallet_transfer")
    remove_guard(editor.connection, "reconciliation_report")

    def write(rows: list[Any], *columns: str) -> None:
        if rows:
            meta = rows[0]._meta
            changes = ", ".join(f"{column} = %s" for column in columns)
            with editor.connection.cursor() as cursor:
                cursor.executemany(
                    f"UPDATE {meta.db_table} SET {changes} WHERE {meta.pk.column} = %s",
                    [[*(getattr(row, column) for column in columns), row.pk] for row in rows],
                )

    previous: dict[int, str] = {}
    for page in _pages(pairs):
        for pair in page:
            pair.previous_hash = previous.get(pair.player_id, "")
            previous[pair.player_id] = pair.server_seed_hash
            with suppress(*CORRUPTION):
                pair.seal = pair_seal(pair, keys)
        write(page, "previous_hash", "seal")
    counts: dict[int, int] = defaultdict(int)
    for page in _pages(apps.get_model("wallet.Transfer")):
        for transfer in page:
            counts[transfer.player_id] = transfer.sequence = counts[transfer.player_id] + 1
            with suppress(*CORRUPTION):
                transfer.seal = transfer_seal(transfer, keys)
        write(page, "sequence", "seal")
    for page in _pages(wallets):
        for wallet in page:
            wallet.transfers_made = counts[wallet.player_id]
            with suppress(*CORRUPTION):
                wallet.seal = wallet_seal(wallet, keys)
        write(page, "transfers_made", "seal")
    for page in _pages(apps.get_model("rounds.Round")):
        _seal_rounds(apps, page, keys)
        write(page, "seal")
    for page in _pages(apps.get_model("reconciliation.Report")):
        for report in page:
            with suppress(*CORRUPTION):
                report.seal = report_seal(report, keys)
        write(page, "seal")


def _pages(model: Any) -> Iterator[list[Any]]:
    """A row too corrupt to read stays unsealed, and reconciliation goes on naming it."""
    for page in keyset_pages(model.objects.values_list("pk", named=True)):
        yield readable_rows(model.objects.order_by("pk"), [row.pk for row in page])


def _seal_rounds(apps: Any, rounds: list[Any], keys: Keyring) -> None:
    ids = [played.pk for played in rounds]

    def by_round(model: str, key: str, order: str, *columns: str) -> dict[int, list[Any]]:
        grouped = defaultdict(list)
        rows = apps.get_model(model).objects.filter(**{f"{key}__in": ids}).order_by(order)
        for pk, *values in rows.values_list(key, *columns):
            grouped[pk].append(values)
        return grouped

    spins, rides = (
        by_round("roulette.Spin", "pk", "pk", "pocket"),
        by_round("koban.Ride", "pk", "pk", "ending"),
    )
    bets = by_round("roulette.Bet", "spin", "pk", "key", "stake_cents", "payout_cents")
    flips = by_round("koban.Flip", "ride", "number", "call", "face", "made_at")

    def spin(pk: int) -> Content:
        placed = [
            {"key": key, "stake": format_cents(stake), "payout": format_cents(payout)}
            for key, stake, payout in bets[pk]
        ]
        return Content({"pocket": spins[pk][0][0], "bets": placed})

    def ride(played: Any) -> Content:
        made, pot_cents = flips[played.pk], played.payout_cents
        if pot_cents is None:
            pot_cents = koban.V1.pot_cents(played.stake_cents, len(made))
        details = {
            "flips": [{"call": call, "face": face} for call, face, _ in made],
            "pot": format_cents(pot_cents),
            "ending": rides[played.pk][0][0] or None,
        }
        return Content(details, [at for *_, at in made])

    for played in rounds:
        with suppress(*CORRUPTION):
            content = ride(played) if played.game == koban.GAME else spin(played.pk)
            played.seal = round_seal(played, content, keys)


class Migration(migrations.Migration):
    dependencies = [
        ("koban", "0001_initial"),
        ("notary", "0001_initial"),
        ("reconciliation", "0002_what_a_report_saw"),
        ("roulette", "0001_initial"),
        ("rounds", "0003_seals"),
        ("seeds", "0002_seals"),
        ("wallet", "0003_seals"),
    ]

    operations = [
        migrations.CreateModel(
            "Visit",
            [
                ("date", models.DateField(primary_key=True, serialize=False)),
                ("started_at", models.DateTimeField()),
                ("is_finished", models.BooleanField()),
                ("seal", models.BigIntegerField()),
            ],
            options={"default_permissions": ()},
        ),
        migrations.AddField("report", "seal", models.BigIntegerField(editable=False, null=True)),
        migrations.RunPython(seal_the_books, migrations.RunPython.noop),
        AppendOnly("wallet_transfer"),
        AppendOnly("reconciliation_report"),
    ]
