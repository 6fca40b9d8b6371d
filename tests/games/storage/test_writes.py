import pytest
from django.db import transaction

from games.players.models import Player
from games.seeds.models import SeedPair
from games.storage import writes
from games.wallet.models import Wallet


def set_balance(player, cents):
    writes.update(Wallet(player_id=player.pk, balance_cents=cents), "balance_cents")


def stored_balance(player):
    return Wallet.objects.get(player=player).balance_cents


def test_writes_to_several_tables_and_fields_all_arrive(player):
    pair = SeedPair.objects.get(player=player, state="active")
    pair.rounds_played, player.reality_check_minutes, player.is_active = 7, 15, False
    with writes.together():
        set_balance(player, 5)
        writes.update(pair, "rounds_played")
        writes.update(player, "reality_check_minutes", "is_active")
    assert (stored_balance(player), SeedPair.objects.get(pk=pair.pk).rounds_played) == (5, 7)
    assert Player.objects.filter(pk=player.pk, reality_check_minutes=15, is_active=False).exists()


def test_a_read_sees_the_writes_before_it(player):
    with writes.together():
        set_balance(player, 5)
        assert stored_balance(player) == 5


def test_the_last_write_to_a_row_stands(player):
    with writes.together():
        for cents in (5, 6, 7):
            set_balance(player, cents)
    assert stored_balance(player) == 7


def test_a_savepoint_takes_back_its_own_writes_and_no_others(player):
    def fail_after_writing():
        with transaction.atomic():
            set_balance(player, 6)
            raise LookupError

    with writes.together():
        set_balance(player, 5)
        with pytest.raises(LookupError):
            fail_after_writing()
    assert stored_balance(player) == 5
