"""The lock protocol: whatever changes a player's money, seeds or limits starts here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from games.core.refusals import Code, Refusal
from games.players.models import Player
from games.storage.statements import Rows, Select, in_turn

# Alone in its statement: a join here would come back empty after waiting behind a rotation.
_locked_player = Select(
    "SELECT {player} FROM players_player player WHERE player.id = %(player)s {lock}", player=Player
)


@dataclass(slots=True)
class Lock:
    player_id: int
    # Replaced whenever what was read under this lock goes out of date.
    turn: object
    # The house's keys, once they have been read under this lock.
    keyring: Any = None


_held: ContextVar[Lock | None] = ContextVar("held_lock", default=None)


@contextmanager
def lock_player(player_id: int) -> Iterator[Player]:
    """Opens a transaction and yields the player as they are once nobody else acts for them.

    Read everything, and take the time, after this. PostgreSQL locks the one row, up to the
    connection's lock timeout; SQLite's IMMEDIATE transaction locks the whole file.
    """
    with lock_and_read(player_id) as (player, _):
        yield player


@contextmanager
def lock_and_read(
    player_id: int, *reads: Select, **params: Any
) -> Iterator[tuple[Player, list[Rows]]]:
    """`lock_player`, and the rows of statements that run once the lock is held."""
    lock = held_lock(player_id) or Lock(player_id, object())
    outer = _held.set(lock)
    try:
        with transaction.atomic():
            rows, *read = in_turn([_locked_player, *reads], player=player_id, **params)
            if not rows:
                raise Refusal(Code.NOT_FOUND, "There is no such player.")
            yield rows[0][0], read
    except BaseException:
        # An outer block may go on after this one was rolled back.
        lock.turn = object()
        raise
    finally:
        _held.reset(outer)


def current_lock() -> Lock | None:
    return _held.get()


def held_lock(player_id: int) -> Lock | None:
    lock = _held.get()
    return lock if lock and lock.player_id == player_id else None
