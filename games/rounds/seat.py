"""Everything that an action needs to know about a player, read once, under their lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from games.core.refusals import Code, Refusal
from games.house.models import House, Table
from games.players.locking import lock_player
from games.players.models import LossLimit, Period, Player
from games.rounds.models import AnsweredRequest
from games.seeds.models import SeedPair
from games.storage import clock, sql
from games.storage.statements import Select
from games.wallet.models import Wallet

_read_seat = Select(
    sql.SEAT,
    wallet=Wallet,
    pair=SeedPair,
    house=House,
    game_table=Table,
    answered=AnsweredRequest,
    loss_limit=LossLimit,
)


@dataclass(frozen=True, slots=True)
class Seat:
    player: Player
    wallet: Wallet
    pair: SeedPair
    house: House
    table: Table
    # Each with the player's net result in its period, in cents.
    loss_limits: list[tuple[LossLimit, int]]
    answered: AnsweredRequest | None
    now: datetime


@contextmanager
def take_seat(player_id: int, *, game: str = "", key: str = "") -> Iterator[Seat]:
    """Locks the player. `game` picks the table, and `key` an earlier answer to look for."""
    with lock_player(player_id) as player:
        now = clock.now()
        period_starts = {period.value: period.start(now) for period in Period}
        rows = _read_seat(player=player_id, game=game, key=key, **period_starts)
        if not rows:
            raise Refusal(Code.FORBIDDEN, "This account has no wallet, so it cannot play.")
        wallet, pair, house, table, answered, *_ = rows[0]
        yield Seat(
            player=player,
            wallet=wallet,
            pair=pair,
            house=house or House(),
            table=table or Table(game=game),
            loss_limits=[(limit, int(result)) for *_, limit, result in rows if limit],
            answered=answered,
            now=now,
        )
