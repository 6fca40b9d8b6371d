"""The games that this house runs. Shared code asks here, and never which game it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rest_framework.serializers import Serializer

from games.core.fields import Record
from games.house.models import Table
from games.rounds.models import Round
from games.rounds.seat import Seat


@dataclass(frozen=True, slots=True)
class Game:
    name: str
    title: str
    # The game's own fields of each round, by round id, in a fixed number of queries.
    read_details: Callable[[Sequence[Round]], dict[int, Record]]
    # Describes those rounds in the API's schema.
    serializer: type[Serializer]
    largest_payout_cents: Callable[[Table], int]
    # Ends an open round in the player's favour. None for a game whose rounds settle at once.
    end_open_round: Callable[[Seat, Round], object] | None = None
    # What is wrong with a stored round that replays without fault.
    signs_of_editing: Callable[[Round], list[str]] = lambda played: []


GAMES: dict[str, Game] = {}


def register(game: Game) -> None:
    GAMES[game.name] = game
