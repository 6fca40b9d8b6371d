"""What the database itself refuses, should the code ever try."""

import uuid

import pytest
from django.db import IntegrityError, connection, transaction

from games.house.events import record_event
from games.house.models import Event
from games.koban.services import cash_out
from games.rounds.models import Round
from games.seeds.models import SeedPair
from games.storage.guards import guarded_tables
from games.wallet.models import Transfer, Wallet
from tests.playing import ride


def copy(row, **changes):
    row.pk, row._state.adding = None, True
    vars(row).update(changes)
    row.save()


BREACHES = {
    "edit the ledger": lambda: Transfer.objects.update(amount_cents=1),
    "delete from the ledger": lambda: Transfer.objects.all().delete(),
    "edit the event log": lambda: Event.objects.update(reason="none"),
    "delete from the event log": lambda: Event.objects.all().delete(),
    "overdraw": lambda: Wallet.objects.update(balance_cents=-1),
    "pay twice": lambda: copy(Transfer.objects.get(kind="payout")),
    "repeat a nonce": lambda: copy(Round.objects.settled().get(), public_id=uuid.uuid4()),
    "open two rides": lambda: copy(Round.objects.open().get(), public_id=uuid.uuid4(), nonce=9),
    "settle without a payout": lambda: Round.objects.settled().update(payout_cents=None),
    "have two active pairs": lambda: SeedPair.objects.update(state="active"),
    "store a live seed in the clear": lambda: SeedPair.objects.update(server_seed="0" * 64),
}


@pytest.mark.parametrize("breach", BREACHES)
def test_the_database_refuses_to(player, breach):
    cash_out(player_id=player.pk, round_id=ride(player)["id"])
    ride(player)
    record_event(actor=None, action="test", subject="test")
    with pytest.raises(IntegrityError), transaction.atomic():
        BREACHES[breach]()


def test_no_migration_has_dropped_a_trigger(db):
    assert guarded_tables(connection) >= {"wallet_transfer", "house_event"}


@pytest.mark.parametrize("owner", ["player", "pair"])
def test_an_open_ride_is_found_without_reading_settled_rounds(player, owner):
    for _ in range(30):
        ride(player, wins=0, then_lose=True)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE rounds_round; SET LOCAL enable_seqscan = off")
    plan = Round.objects.open().filter(**{owner: getattr(Round.objects.first(), owner)}).explain()
    assert "open_by_" in plan or "one_open_round" in plan
