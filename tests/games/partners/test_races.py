"""Real threads on real connections, against whichever database the suite runs on."""

from collections import Counter
from contextlib import suppress
from functools import partial
from threading import Event

import pytest
from django.db import connection, transaction
from django.test import Client

from games.core.refusals import Refusal
from games.partners.models import FeedEntry
from games.players.models import Player
from games.roulette.services import spin
from tests.books import assert_books_balance
from tests.games.rounds.test_races import at_once, outcomes
from tests.playing import balance

pytestmark = pytest.mark.django_db(transaction=True)


def test_copies_of_a_transfer_move_money_once_and_make_one_player(lantern):
    for request in [("deposit", "10.00", "ada", "in"), ("withdrawal", "all", "ada", "out")]:
        replies = at_once(*[partial(lantern.move, *request)] * 5)
        assert outcomes(replies) == {(201, None): 1, (200, None): 4}
        assert len({reply.content for reply in replies}) == 1
    assert Player.objects.get().transfers.count() == 2


def test_one_reference_goes_to_one_of_several_players(lantern):
    replies = at_once(*(partial(lantern.move, "deposit", 1, name, "in") for name in "abcd"))
    assert outcomes(replies) == {(201, None): 1, (409, "idempotency_conflict"): 3}
    assert balance(Player.objects.get()) == 100


def test_withdrawals_take_no_more_than_there_is(lantern):
    player = lantern.funded(amount="10.00")
    replies = at_once(*[partial(lantern.move, "withdrawal", "4.00")] * 5)
    assert outcomes(replies) == {(201, None): 2, (409, "insufficient_funds"): 3}
    assert balance(player) == 200


def test_transfers_bets_and_readers_together_lose_no_cent_and_no_event(lantern):
    player = lantern.funded(amount="5.00")

    def bet():
        for _ in range(6):
            with suppress(Refusal):
                spin(player_id=player.pk, bets=[("ev:red", 100)])

    def move(direction, amount):
        return [lantern.move(direction, amount).status_code for _ in range(4)]

    def read():
        events, cursor = [], ""
        for _ in range(4):
            more, cursor = lantern.follow(cursor)
            events += more
        return events, cursor

    moves = [partial(move, "deposit", "3.00"), partial(move, "withdrawal", "all")]
    deposits, withdrawals, *readers, _, _ = at_once(*moves, read, read, bet, bet)
    assert deposits == [201] * 4
    assert set(withdrawals) <= {201, 409}
    assert_books_balance(player)
    everything = lantern.follow()[0]
    for events, cursor in readers:
        assert events + lantern.follow(cursor)[0] == everything
    made = Counter(transfer=5 + withdrawals.count(201), round=player.rounds.count())
    assert Counter(event["type"] for event in everything) == made


def test_a_link_signs_in_one_of_those_who_open_it_at_once(lantern):
    links = at_once(*[lantern.link] * 3)
    assert Player.objects.count() == 1
    replies = at_once(*(partial(Client().get, links[0]) for _ in range(4)))
    assert sorted(reply.status_code for reply in replies) == [302, 410, 410, 410]


def test_a_round_that_commits_after_a_later_one_has_been_read_still_comes(lantern):
    slow, quick = lantern.funded("slow"), lantern.funded("quick")
    start = lantern.follow()[1]
    written, read = Event(), Event()

    def commit_late():
        with transaction.atomic():
            spin(player_id=slow.pk, bets=[("n:1", 100)])
            written.set()
            # SQLite has one writer at a time, so nothing can overtake this one there.
            assert connection.vendor == "sqlite" or read.wait(30)

    def overtake():
        assert written.wait(30)
        spin(player_id=quick.pk, bets=[("n:1", 100)])
        seen = lantern.follow(start)
        read.set()
        return seen

    _, (early, cursor) = at_once(commit_late, overtake)
    by_id = FeedEntry.objects.exclude(round=None).order_by("pk")
    assert [entry.round.player for entry in by_id] == [slow, quick]
    order = [event["player_id"] for event in early + lantern.follow(cursor)[0]]
    assert order == (["slow", "quick"] if connection.vendor == "sqlite" else ["quick", "slow"])
