import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction

from games.house.models import House
from games.koban.services import cash_out
from games.storage import clock
from games.wallet.models import Kind, Transfer
from tests.factories import PlayerFactory
from tests.playing import balance, ride, unguarded
from tests.verification.backoffice.desk import round_of, winning_spin
from verification.reviews import queueing
from verification.reviews.models import Gap, Review
from verification.reviews.tasks import queue_large_payouts


def queued():
    queue_large_payouts()
    return [review.round for review in Review.objects.order_by("pk")]


def cashed_out(player, wins):
    return round_of(cash_out(player_id=player.pk, round_id=ride(player, wins=wins)["id"]))


def test_a_payout_from_the_set_amount_is_credited_and_queued(player):
    winning_spin(player, 27_77)
    before = balance(player)
    large = winning_spin(player, 27_78)

    assert queued() == [large]
    assert balance(player) == before + 35 * 27_78
    assert Review.objects.get().queued_because == "1,000.00 or more"


def test_a_small_payout_from_the_set_multiple_is_queued(player):
    cashed_out(player, wins=6)
    seven_wins = cashed_out(player, wins=7)

    assert queued() == [seven_wins]
    assert Review.objects.get().queued_because == "×100 or more"


@pytest.mark.parametrize("setting", [{"review_payout_cents": 36_00}, {"review_multiple": 36}])
def test_a_payout_exactly_at_a_threshold_is_queued(player, setting):
    House.objects.create(**setting)
    exact = winning_spin(player, 1_00)
    assert queued() == [exact]


def test_three_deliveries_queue_a_payout_once_across_pages(player, monkeypatch):
    monkeypatch.setattr(queueing, "PAGE_SIZE", 2)
    large = [winning_spin(player, 50_00) for _ in range(3)]
    assert queued() == queued() == queued() == large


def test_a_ride_is_queued_when_it_settles_however_long_ago_it_began(player):
    with clock.fixed_at(clock.now() - timedelta(days=20)):
        begun = ride(player, wins=7)
    later = winning_spin(player, 50_00)
    assert queued() == [later]

    cash_out(player_id=player.pk, round_id=begun["id"])
    assert queued() == [later, round_of(begun)]


def test_a_payout_that_appears_behind_the_bookmark_is_queued(player):
    late, prompt = winning_spin(player, 50_00), winning_spin(player, 50_00)
    payout = Transfer.objects.get(round_id=late.pk, kind=Kind.PAYOUT)
    with unguarded():
        Transfer.objects.filter(pk=payout.pk).delete()
    assert queued() == [prompt]

    payout.save(force_insert=True)
    # Even a worker that was down for longer than a gap is kept takes one more look.
    with clock.fixed_at(clock.now() + 2 * queueing.GAP_LIFETIME):
        assert queued() == [prompt, late]
    assert not Gap.objects.exists()


def test_a_bet_that_commits_during_a_sweep_is_queued(transactional_db):
    slow, quick = PlayerFactory.create_batch(2)
    written, swept = threading.Event(), threading.Event()

    def bet_slowly():
        with transaction.atomic():
            winning_spin(slow, 50_00)
            written.set()
            # SQLite lets nobody overtake a writer, so there the wait runs out.
            swept.wait(0.1 if connection.vendor == "sqlite" else 20)
        connection.close()

    thread = threading.Thread(target=bet_slowly)
    thread.start()
    written.wait(20)
    winning_spin(quick, 50_00)
    queue_large_payouts()
    swept.set()
    thread.join()

    assert {played.player for played in queued()} == {slow, quick}


def test_a_sweep_with_nothing_new_is_a_few_queries(player, django_assert_max_num_queries):
    winning_spin(player, 50_00)
    queue_large_payouts()
    with django_assert_max_num_queries(5):
        queue_large_payouts()
