"""Every rule set that a round was ever played under. Entries are added, never changed."""

from typing import TypeVar

from games.core import fields
from games.core.messages import Message
from games.core.refusals import Refusal, quoted
from games.core.stream import HashStream
from games.rules import bonus, koban, roulette
from games.rules.ruleset import Definitions, Rules

R = TypeVar("R", bound=Rules)

RULES: dict[tuple[str, int], Rules] = {
    (rules.game, rules.version): rules for rules in (roulette.V1, koban.V1, bonus.V1)
}


def versions_of(game: type[R]) -> dict[int, R]:
    return {rules.version: rules for rules in RULES.values() if isinstance(rules, game)}


def newest(game: type[R]) -> R:
    """The rules of a new round. An open round goes on under the version that it began with."""
    versions = versions_of(game)
    return versions[max(versions)]


def replay_round(
    stream: HashStream,
    record: fields.Record,
    *,
    is_open: bool = False,
    definitions: Definitions | None = None,
) -> list[str]:
    """What is wrong with a round, under its own rules version. Empty if nothing is."""
    problems: list[str] = []
    try:
        game = fields.read_text(record, "game")
        version = fields.read_integer(record, "rules_version")
        if (rules := RULES.get((game, version))) is None:
            return [
                Message(
                    "There are no rules for the game %(game)s, version %(version)s.",
                    game=quoted(game),
                    version=version,
                )
            ]
        rules = rules.for_round(record, definitions or {})
        replay = rules.replay_open if is_open else rules.replay
        problems.extend(replay(stream, fields.read_integer(record, "nonce"), record))
    except Refusal as unreadable:
        problems.append(unreadable.detail)
    return problems
