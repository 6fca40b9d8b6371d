"""Deals rounds as rows, sealed as the services would have sealed them."""

import random
import uuid
from collections import defaultdict, namedtuple
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import connection, transaction

from games.core.stream import HashStream
from games.koban.details import ride_content
from games.lobby.accounts import open_account
from games.notary.keyring import keyring
from games.players.locking import lock_player
from games.players.models import Player
from games.roulette.checksum import bets_checksum
from games.roulette.details import spin_details
from games.rounds.sealing import Content, round_seal
from games.rules import koban, roulette
from games.rules.roulette_keys import KINDS, NAMED_POCKETS, BetKey, parse_key
from games.seeds.models import SeedPair
from games.seeds.sealing import pair_seal
from games.seeds.vault import stream_of
from games.storage import clock
from games.wallet.models import Wallet
from games.wallet.routes import HOLD, PAYOUT, RELEASE, STAKE
from games.wallet.sealing import transfer_seal, wallet_seal
from games.wallet.services import adjust

_FUNDS_CENTS = 10_000_000_00
_ROULETTE_SHARE = 0.6
_KEYS_IN_A_SPIN = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
_STAKES_CENTS = (10, 20, 50, 100, 100, 100, 200, 250, 500, 1000, 2500, 10_000)
_TARGET_WINS = (1, 1, 1, 2, 2, 2, 3, 3, 5, 10)
_COLUMNS = {
    "rounds_round": "id, public_id, player_id, pair_id, nonce, game, rules_version, stake_cents, "
    "payout_cents, balance_after_cents, created_at, settled_at, seal",
    "roulette_spin": "round_id, pocket, bets_checksum",
    "roulette_bet": "spin_id, key, stake_cents, payout_cents",
    "koban_ride": "round_id, ending",
    "koban_flip": "ride_id, number, call, face, made_at",
    "wallet_transfer": "player_id, kind, source, target, amount_cents, balance_after_cents, "
    "round_id, reason, created_at, sequence, seal",
}


def _row_class(columns: str, defaults: int = 0) -> Any:
    """A stand-in for a model, which is too slow to make by the million."""
    return namedtuple("Row", columns, defaults=[None] * defaults)


_RoundRow = _row_class(_COLUMNS["rounds_round"], defaults=1)
_TransferRow = _row_class(f"{_COLUMNS['wallet_transfer']}, partner_id", defaults=2)
_BetRow = _row_class(_COLUMNS["roulette_bet"])
_FlipRow = _row_class(_COLUMNS["koban_flip"])
# The stake, the payout, whether the stake was held in play, and what the seal covers.
_Played = tuple[int, int, bool, Content]


@dataclass(slots=True)
class _Seat:
    wallet: Wallet
    pair: SeedPair
    stream: HashStream


class Dealer:
    def __init__(self, chance: random.Random) -> None:
        self.chance, self._house_keys = chance, keyring()
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self._keys = [key for prefix in KINDS for key in self._some_keys(prefix)]

    def play(self, seat: _Seat, pk: int, moment: datetime) -> None:
        at = str(connection.ops.adapt_datetimefield_value(moment))
        wallet, pair = seat.wallet, seat.pair
        pair.rounds_played += 1
        spins = self.chance.random() < _ROULETTE_SHARE
        rules, play = (roulette.V1, self._spin) if spins else (koban.V1, self._ride)
        stake, payout, held, content = play(seat, pk, moment, at)
        movements = [(HOLD, stake), (RELEASE, stake)] if held else [(STAKE, stake)]
        for route, cents in movements + [(PAYOUT, payout)] * bool(payout):
            ends = str(route.kind), str(route.source), str(route.target)
            wallet.balance_cents += cents * ((ends[2] == "wallet") - (ends[1] == "wallet"))
            wallet.transfers_made += 1
            row = wallet.player_id, *ends, cents, wallet.balance_cents, pk, ""
            transfer = _TransferRow(*row, moment, wallet.transfers_made)
            seal = transfer_seal(transfer, self._house_keys)
            self.rows["wallet_transfer"].append((*row, at, wallet.transfers_made, seal))
        public_id = uuid.uuid4()
        which = wallet.player_id, pair.pk, pair.rounds_played, rules.game, rules.version
        amounts = stake, payout, wallet.balance_cents
        played = _RoundRow(pk, public_id, *which, *amounts, moment, moment)
        seal = round_seal(played, content, self._house_keys)
        self.rows["rounds_round"].append((pk, public_id.hex, *which, *amounts, at, at, seal))

    def _spin(self, seat: _Seat, pk: int, _moment: datetime, _at: str) -> _Played:
        pick = self.chance.choice
        stakes = {pick(self._keys): pick(_STAKES_CENTS) for _ in range(pick(_KEYS_IN_A_SPIN))}
        pocket = roulette.spin(seat.stream, seat.pair.rounds_played)
        checksum = bets_checksum((key.text, cents) for key, cents in stakes.items())
        bets = [
            _BetRow(pk, key.text, cents, key.payout_cents(cents, pocket))
            for key, cents in stakes.items()
        ]
        self.rows["roulette_spin"].append((pk, pocket, checksum))
        self.rows["roulette_bet"] += bets
        content = Content(spin_details(pocket, bets))
        return sum(stakes.values()), roulette.V1.payout_cents(stakes, pocket), False, content

    def _ride(self, seat: _Seat, pk: int, moment: datetime, at: str) -> _Played:
        pick = self.chance.choice
        stake, target, ending = pick(_STAKES_CENTS), pick(_TARGET_WINS), None
        flips: Any = []
        while not ending and len(flips) < target:
            number = len(flips) + 1
            call, face = pick(koban.FACES), koban.face(seat.stream, seat.pair.rounds_played, number)
            flips.append(_FlipRow(pk, number, call, face, moment))
            self.rows["koban_flip"].append((pk, number, call, face, at))
            ending = koban.forced_ending(number, won=call == face)
        ending = ending or koban.CASHED_OUT
        self.rows["koban_ride"].append((pk, ending))
        payout = koban.V1.payout_cents(stake, len(flips), ending)
        was_held = len(flips) > 1 or ending != koban.LOST
        return stake, payout, was_held, ride_content(flips, payout, ending)

    def _some_keys(self, prefix: str) -> list[BetKey]:
        """Thirty of a kind, so that every kind is bet on as often."""
        named, count = list(NAMED_POCKETS.get(prefix, ())), KINDS[prefix].pocket_count
        runs = ["-".join(map(str, range(low, low + count))) for low in range(38 - count)]
        return [parse_key(f"{prefix}:{rest}") for rest in self.chance.choices(named or runs, k=30)]


def take_seats(count: int, *, at: datetime) -> list[_Seat]:
    seats = []
    with transaction.atomic(), clock.fixed_at(at):
        for name in (f"loaded{number}" for number in range(1, count + 1)):
            player = Player.objects.filter(username=name).first()
            if player is None:
                player = open_account(Player(username=name, password="!"))
                with lock_player(player.pk) as player:
                    adjust(player.wallet, cents=_FUNDS_CENTS, reason="Funds for loaded play", at=at)
            pair = player.seed_pairs.get(state="active")
            seats.append(_Seat(player.wallet, pair, stream_of(pair)))
    return seats


def write_rows(rows: dict[str, list[tuple[Any, ...]]], seats: Sequence[_Seat]) -> None:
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
        keys = keyring()
        cursor.executemany(
            "UPDATE wallet_wallet SET balance_cents = %s, transfers_made = %s, seal = %s "
            "WHERE player_id = %s",
            [
                (w.balance_cents, w.transfers_made, wallet_seal(w, keys), w.pk)
                for w in (seat.wallet for seat in seats)
            ],
        )
        cursor.executemany(
            "UPDATE seeds_seedpair SET rounds_played = %s, seal = %s WHERE id = %s",
            [(s.pair.rounds_played, pair_seal(s.pair, keys), s.pair.pk) for s in seats],
        )
