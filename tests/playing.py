"""Playing with chosen results, by looking at the seed as only a test may."""

from contextlib import contextmanager

from django.db import connection
from rest_framework.test import APIClient

from games.koban import services as koban_services
from games.players.locking import lock_player
from games.players.tokens import issue_token
from games.rules import koban, roulette
from games.seeds.models import SeedPair, State
from games.seeds.sealing import changing
from games.seeds.vault import stream_of
from games.storage import clock, guards
from games.wallet.models import Wallet
from games.wallet.services import adjust


def api_client(player):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {issue_token(player_id=player.pk)}")
    return client


def balance(player):
    return Wallet.objects.get(pk=player.pk).balance_cents


def set_balance(player, cents):
    with lock_player(player.pk):
        wallet = Wallet.objects.get(pk=player.pk)
        adjust(wallet, cents=cents - wallet.balance_cents, reason="test", at=clock.now())


def active_pair(player):
    return SeedPair.objects.get(player=player, state=State.ACTIVE)


def wear(pair, rounds):
    """Counts rounds on a pair without playing them."""
    with changing(pair, "rounds_played"):
        pair.rounds_played = rounds


def without_receipt(reply):
    return {name: value for name, value in reply.items() if name != "receipt"}


def coming_pocket(player):
    pair = active_pair(player)
    return roulette.spin(stream_of(pair), pair.rounds_played + 1)


def coming_faces(player):
    pair = active_pair(player)
    return koban.faces(stream_of(pair), pair.rounds_played + 1)


def other_face(face):
    return koban.URA if face == koban.OMOTE else koban.OMOTE


def ride(player, *, wins=1, then_lose=False, stake_cents=100):
    """Wins that many flips, and then loses one if told to. Returns the round's record."""
    faces = coming_faces(player)
    first, *later = faces[:wins] + ([other_face(faces[wins])] if then_lose else [])
    record = koban_services.buy(player_id=player.pk, stake_cents=stake_cents, call=first)
    for number, call in enumerate(later, start=2):
        record = koban_services.flip(
            player_id=player.pk, round_id=record["id"], call=call, number=number
        )
    return record


@contextmanager
def unguarded():
    """Lifts the append-only triggers, as someone with the database's password could."""
    tables = guards.guarded_tables(connection)
    connection.check_constraints()  # PostgreSQL alters no table with deferred checks pending.
    for table in tables:
        guards.remove_guard(connection, table)
    yield
    for table in tables:
        guards.add_guard(connection, table)
