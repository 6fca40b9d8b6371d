from contextlib import suppress

import pytest
from django.db import transaction
from django.db.transaction import TransactionManagementError

from games.players.locking import lock_player
from games.roulette.services import spin
from games.storage import clock
from games.wallet.models import Wallet
from games.wallet.services import adjust
from tests.factories import PlayerFactory
from tests.playing import balance


def add(wallet, cents=5_00):
    adjust(wallet, cents=cents, reason="test", at=clock.now())


def read(player):
    return Wallet.objects.get(pk=player.pk)


def test_a_wallet_read_before_the_lock_is_refused(player):
    stale = read(player)
    spin(player_id=player.pk, bets=[("n:1", 3_00)])
    before = balance(player)
    with pytest.raises(TransactionManagementError), lock_player(player.pk):
        add(stale)
    with lock_player(player.pk):
        add(read(player))
    assert balance(player) == before + 5_00


def test_a_transaction_or_another_players_lock_is_not_enough(player):
    for holding in (transaction.atomic(), lock_player(PlayerFactory().pk)):
        with pytest.raises(TransactionManagementError), holding:
            add(read(player))


def test_a_wallet_from_an_earlier_lock_is_refused(player):
    with lock_player(player.pk):
        earlier = read(player)
    with pytest.raises(TransactionManagementError), lock_player(player.pk):
        add(earlier)


def test_under_one_lock_only_the_copy_that_moved_last_stays_good(player):
    with lock_player(player.pk):
        first, second = read(player), read(player)
        add(first)
        add(first)
        with pytest.raises(TransactionManagementError):
            add(second)
    assert balance(player) == 1_010_00


def test_a_movement_that_was_rolled_back_spoils_its_copy(player):
    with lock_player(player.pk):
        wallet = read(player)
        with suppress(ZeroDivisionError), lock_player(player.pk):
            add(wallet)
            raise ZeroDivisionError
        with pytest.raises(TransactionManagementError):
            add(wallet)
