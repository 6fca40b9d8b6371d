from dataclasses import dataclass

from games.core import fields
from games.rules.ruleset import Odds, Rules, Wager, wrong_payout

MAX_ROLLS = 20


def roll(stream, nonce, cursor):
    return min(int(stream.draw(nonce, cursor) * 6), 5) + 1


def pot_cents(stake_cents, rolls):
    return 0 if any(die < 3 for die in rolls) else stake_cents * 3 ** len(rolls) // 2 ** len(rolls)


def _rolls(record):
    listed = fields.read_objects(record, "rolls", MAX_ROLLS)
    return [fields.read_integer(each, "die") for each in listed]


@dataclass(frozen=True)
class DiceRules(Rules):
    game = "dice"

    def replay_open(self, stream, nonce, record):
        for cursor, die in enumerate(_rolls(record)):
            if die != (drawn := roll(stream, nonce, cursor)):
                yield f"Roll {cursor + 1} shows {die}, but the seeds give {drawn}."

    def replay(self, stream, nonce, record):
        yield from self.replay_open(stream, nonce, record)
        due_cents = pot_cents(fields.read_stake(record), _rolls(record))
        yield from wrong_payout(fields.read_cents(record, "payout"), due_cents)

    def wagers(self, record):
        stake_cents, rolls = fields.read_stake(record), _rolls(record)
        return [
            Wager(
                turnover_cents=pot_cents(stake_cents, rolls[:count]),
                wins_cents=pot_cents(stake_cents, rolls[: count + 1]),
                odds=Odds.evenly(
                    [pot_cents(stake_cents, [*rolls[:count], die]) for die in range(1, 7)]
                ),
            )
            for count in range(len(rolls))
        ]


V1 = DiceRules(1)
