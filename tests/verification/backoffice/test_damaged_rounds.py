import pytest
from django.db import connection, transaction

from tests.verification.backoffice.desk import winning_spin

DAMAGE = [
    "UPDATE rounds_round SET pair_id = 0",
    "UPDATE roulette_bet SET key = 'junk'",
    "UPDATE roulette_spin SET bets_checksum = 0",
]
if connection.vendor == "sqlite":  # PostgreSQL would not store these.
    DAMAGE += [
        f"UPDATE {table} SET stake_cents = 'junk'" for table in ("rounds_round", "roulette_bet")
    ]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_round_that_a_finding_names_can_still_be_looked_at(operator, player, damage):
    played = winning_spin(player, 100)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(damage)
        assert played.public_id.hex[:8] in operator.read("rounds_round_changelist")
        assert ">mismatch<" in operator.read("rounds_round_change", played.pk)
        transaction.set_rollback(True)
