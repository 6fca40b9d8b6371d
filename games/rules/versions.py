"""Every rule set that a round was ever played under. Entries are added, never changed."""

from collections.abc import Callable, Iterator

from games.core import fields
from games.core.refusals import Refusal, quoted
from games.core.stream import HashStream
from games.rules import koban, roulette

Replay = Callable[[HashStream, int, fields.Record], Iterator[str]]

REPLAYS: dict[tuple[str, int], Replay] = {
    (roulette.GAME, roulette.VERSION): roulette.replay,
    (koban.GAME, koban.VERSION): koban.replay,
}


def replay_round(stream: HashStream, record: fields.Record) -> list[str]:
    """What is wrong with a settled round, under its own rules version. Empty if nothing is."""
    problems: list[str] = []
    try:
        game = fields.read_text(record, "game")
        version = fields.read_integer(record, "rules_version")
        replay = REPLAYS.get((game, version))
        if replay is None:
            return [f"There are no rules for the game {quoted(game)}, version {version}."]
        problems.extend(replay(stream, fields.read_integer(record, "nonce"), record))
    except Refusal as unreadable:
        problems.append(unreadable.detail)
    return problems
