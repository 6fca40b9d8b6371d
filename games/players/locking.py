"""The lock protocol: whatever changes a player's money, seeds or limits starts here."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from games.core.refusals import Code, Refusal
from games.players.models import Player
from games.storage import sql
from games.storage.statements import Select

_locked_player = Select(sql.LOCKED_PLAYER, player=Player)


@contextmanager
def lock_player(player_id: int) -> Iterator[Player]:
    """Opens a transaction and yields the player as they are once nobody else acts for them.

    Read everything, and take the time, after this. PostgreSQL locks the one row, up to the
    connection's lock timeout; SQLite's IMMEDIATE transaction locks the whole file.
    """
    with transaction.atomic():
        rows = _locked_player(player=player_id)
        if not rows:
            raise Refusal(Code.NOT_FOUND, "There is no such player.")
        yield rows[0][0]
