"""Loads a day of honest, mixed play straight into the tables, for benchmarks and tests.

    python -m benchmarks.preload 2031-03-01 --players 1000 --rounds 100000

The rows are those that the services would have written, so the day reconciles. They go in with
ids of the loader's choosing: let nobody play meanwhile.
"""

import argparse
import random
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max

from config import startup
from games.core.stream import HashStream
from games.roulette.checksum import bets_checksum
from games.rules import koban, roulette
from games.rules.roulette_keys import KINDS, NAMED_POCKETS, BetKey, parse_key
from games.storage import clock

FUNDS_CENTS = 10_000_000_00
_CHUNK_ROUNDS = 20_000
_ROULETTE_SHARE = 0.6
_KEYS_IN_A_SPIN = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
_STAKES_CENTS = (10, 20, 50, 100, 100, 100, 200, 250, 500, 1000, 2500, 10_000)
_TARGET_WINS = (1, 1, 1, 2, 2, 2, 3, 3, 5, 10)
_COLUMNS = {
    "rounds_round": "id, public_id, player_id, pair_id, nonce, game, rules_version, stake_cents, "
    "payout_cents, balance_after_cents, created_at, settled_at",
    "roulette_spin": "round_id, pocket, bets_checksum",
    "roulette_bet": "spin_id, key, stake_cents, payout_cents",
    "koban_ride": "round_id, ending",
    "koban_flip": "ride_id, number, call, face, made_at",
    "wallet_transfer": "player_id, kind, source, target, amount_cents, balance_after_cents, "
    "round_id, reason, created_at",
}


@dataclass(slots=True)
class _Seat:
    player_id: int
    pair_id: int
    stream: HashStream
    nonce: int
    balance_cents: int


def preload(*, day: date, players: int, rounds: int, seed: int = 0) -> list[int]:
    """Adds settled rounds, spread over the day (of today, the part that has passed).

    The players are `loaded1`, `loaded2` …, made if they are missing. Returns their ids.
    """
    start, end = clock.day_bounds(day)
    step = (min(end, clock.now()) - start) // (rounds + 1)
    if step <= timedelta(0):
        raise ValueError(f"{day} has not begun.")
    seats = _seats(players, at=start)
    last_id = apps.get_model("rounds.Round").objects.aggregate(last=Max("pk"))["last"] or 0
    dealer = _Dealer(random.Random(seed))
    for first in range(1, rounds + 1, _CHUNK_ROUNDS):
        for number in range(first, min(first + _CHUNK_ROUNDS, rounds + 1)):
            dealer.play(dealer.chance.choice(seats), last_id + number, start + step * number)
        _write(dealer.rows, seats)
        dealer.rows.clear()
    with connection.cursor() as cursor:
        for reset in connection.ops.sequence_reset_sql(
            no_style(), [apps.get_model("rounds.Round")]
        ):
            cursor.execute(reset)
        # What autovacuum would have done by the end of a real day.
        if connection.vendor == "postgresql" and not connection.in_atomic_block:
            cursor.execute("VACUUM ANALYZE")
    return [seat.player_id for seat in seats]


class _Dealer:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._keys = [key for prefix in KINDS for key in self._some_keys(prefix)]

    def play(self, seat: _Seat, pk: int, moment: datetime) -> None:
        at = str(connection.ops.adapt_datetimefield_value(moment))
        seat.nonce += 1
        spins = self.chance.random() < _ROULETTE_SHARE
        rules, play = (roulette.V1, self._spin) if spins else (koban.V1, self._ride)
        stake, payout, held = play(seat, pk, at)

        def move(kind: str, source: str, target: str, cents: int) -> None:
            seat.balance_cents += cents * ((target == "wallet") - (source == "wallet"))
            row = seat.player_id, kind, source, target, cents, seat.balance_cents, pk, "", at
            self.rows["wallet_transfer"].append(row)

        move("stake", "wallet", "in_play" if held else "house", stake)
        if held:
            move("release", "in_play", "house", stake)
        if payout:
            move("payout", "house", "wallet", payout)
        which = pk, uuid.uuid4().hex, seat.player_id, seat.pair_id, seat.nonce
        self.rows["rounds_round"].append(
            (*which, rules.game, rules.version, stake, payout, seat.balance_cents, at, at)
        )

    def _spin(self, seat: _Seat, pk: int, _at: str) -> tuple[int, int, bool]:
        pick = self.chance.choice
        stakes = {pick(self._keys): pick(_STAKES_CENTS) for _ in range(pick(_KEYS_IN_A_SPIN))}
        pocket = roulette.spin(seat.stream, seat.nonce)
        checksum = bets_checksum((key.text, cents) for key, cents in stakes.items())
        self.rows["roulette_spin"].append((pk, pocket, checksum))
        for key, cents in stakes.items():
            self.rows["roulette_bet"].append((pk, key.text, cents, key.payout_cents(cents, pocket)))
        return sum(stakes.values()), roulette.V1.payout_cents(stakes, pocket), False

    def _ride(self, seat: _Seat, pk: int, at: str) -> tuple[int, int, bool]:
        pick = self.chance.choice
        stake, flips, ending = pick(_STAKES_CENTS), 0, None
        target = pick(_TARGET_WINS)
        while not ending and flips < target:
            flips += 1
            call, face = pick(koban.FACES), koban.face(seat.stream, seat.nonce, flips)
            self.rows["koban_flip"].append((pk, flips, call, face, at))
            ending = koban.forced_ending(flips, won=call == face)
        ending = ending or koban.CASHED_OUT
        self.rows["koban_ride"].append((pk, ending))
        return stake, koban.V1.payout_cents(stake, flips, ending), flips > 1 or ending != koban.LOST

    def _some_keys(self, prefix: str) -> list[BetKey]:
        """Thirty of a kind, so that every kind is bet on as often."""
        named, count = list(NAMED_POCKETS.get(prefix, ())), KINDS[prefix].pocket_count
        runs = ["-".join(map(str, range(low, low + count))) for low in range(38 - count)]
        return [parse_key(f"{prefix}:{rest}") for rest in self.chance.choices(named or runs, k=30)]


def _seats(count: int, *, at: datetime) -> list[_Seat]:
    # These need Django, which `main` loads only after this module.
    from games.lobby.accounts import open_account
    from games.players.locking import lock_player
    from games.players.models import Player
    from games.seeds.vault import stream_of
    from games.wallet.services import adjust

    seats = []
    with transaction.atomic(), clock.fixed_at(at):
        for name in (f"loaded{number}" for number in range(1, count + 1)):
            player = Player.objects.filter(username=name).first()
            if player is None:
                player = open_account(Player(username=name, password="!"))
                with lock_player(player.pk) as player:
                    adjust(player.wallet, cents=FUNDS_CENTS, reason="Funds for loaded play", at=at)
            pair, balance = player.seed_pairs.get(state="active"), player.wallet.balance_cents
            seats.append(_Seat(player.pk, pair.pk, stream_of(pair), pair.rounds_played, balance))
    return seats


def _write(rows: dict[str, list[tuple[Any, ...]]], seats: Sequence[_Seat]) -> None:
    may_skip_checks = connection.vendor == "postgresql" and not connection.in_atomic_block
    with transaction.atomic(), connection.cursor() as cursor:
        if may_skip_checks:
            # Checking foreign keys row by row would be nearly half of the load's time.
            cursor.execute(
                "SELECT set_config('session_replication_role', 'replica', true) "
                "WHERE current_setting('is_superuser')::boolean"
            )
        for table, names in _COLUMNS.items():
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                    for row in rows[table]:
                        copy.write_row(row)
            else:
                marks = ", ".join("%s" for _ in names.split(","))
                cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks})", rows[table])
        cursor.executemany(
            "UPDATE wallet_wallet SET balance_cents = %s WHERE player_id = %s",
            [(seat.balance_cents, seat.player_id) for seat in seats],
        )
        cursor.executemany(
            "UPDATE seeds_seedpair SET rounds_played = %s WHERE id = %s",
            [(seat.nonce, seat.pair_id) for seat in seats],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Load a day of honest play.")
    parser.add_argument("day", type=date.fromisoformat)
    parser.add_argument("--players", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help="of the players' choices")
    options = vars(parser.parse_args())
    with startup.explaining_failures():
        startup.load_django()
        startup.prepare_database()
    preload(**options)


if __name__ == "__main__":
    main()
