"""Published bonuses: one purchase is one round, played by the definition that the round names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from games.core import fields
from games.core.fields import Record
from games.core.messages import Message
from games.core.refusals import Code, Refusal, quoted
from games.core.stream import HashStream
from games.rules.bonus_definition import MAX_DRAWS, Definition, Rows, read_definition
from games.rules.bonus_play import Played, Recorded, Seeded, play, too_few_picks
from games.rules.ruleset import Definitions, Rules, Wager, wrong_payout

GAME = "bonus"


@dataclass(frozen=True)
class BonusRules(Rules):
    game = GAME
    variant_field = "bonus"

    # Set by `for_round`.
    defined_by: Definition | None = None

    @property
    def definition(self) -> Definition:
        if self.defined_by is None:
            raise TypeError("A bonus is played by a definition: call for_round first.")
        return self.defined_by

    def for_round(self, record: Record, definitions: Definitions) -> Self:
        named = fields.read_text(record, "definition_hash")
        if not isinstance(text := definitions.get(named), str):
            detail = Message("The definition %(hash)s is missing.", hash=quoted(named, 64))
        elif (definition := read_definition(text)).hash != named:
            detail = Message(
                "The definition hashes to %(actual)s, not to %(hash)s.",
                actual=definition.hash,
                hash=quoted(named, 64),
            )
        else:
            return replace(self, defined_by=definition)
        raise Refusal(Code.INVALID_REQUEST, detail)

    def draw(self, stream: HashStream, nonce: int) -> Played:
        return play(self.definition.bonus, Seeded(stream, nonce))

    def retell(self, record: Record) -> Played:
        """The round as its picks tell it, whatever the seeds give."""
        return self._play_through(Recorded(picks := _read_picks(record)), picks)

    def replay(self, stream: HashStream, nonce: int, record: Record) -> Iterator[str]:
        picks = _read_picks(record)
        win = self._play_through(_Compared(stream, nonce, picks), picks).win
        due_cents = self.definition.payout_cents(fields.read_stake(record), win)
        yield from wrong_payout(fields.read_cents(record, "payout"), due_cents)

    def wagers(self, record: Record) -> list[Wager]:
        # Only here is the solver needed, and with it NumPy, which `./run verify` does without.
        from games.bonus.engine.payouts import odds_at

        stake_cents = fields.read_stake(record)
        wins_cents = self.definition.payout_cents(stake_cents, self.retell(record).win)
        return [Wager(stake_cents, wins_cents, odds_at(self.definition.text, stake_cents))]

    def _play_through(self, picker: Recorded | Seeded, picks: list[int]) -> Played:
        played = play(self.definition.bonus, picker)
        if len(picks) > len(played.picks):
            detail = Message(
                "The round has %(count)s picks, but was over after %(due)s.",
                count=len(picks),
                due=len(played.picks),
            )
            raise Refusal(Code.INVALID_REQUEST, detail)
        return played


class _Compared(Seeded):
    """Stops at the first pick that differs, so a replay's work is bounded by its record's size."""

    def __init__(self, stream: HashStream, nonce: int, recorded: list[int]) -> None:
        super().__init__(stream, nonce)
        self._recorded = recorded

    def decide(self, among: Rows | Fraction) -> int:
        cursor, drawn = len(self.picks), super().decide(among)
        if cursor >= len(self._recorded):
            raise Refusal(Code.INVALID_REQUEST, too_few_picks(cursor))
        if self._recorded[cursor] != drawn:
            detail = Message(
                "The pick at cursor %(cursor)s is %(recorded)s, but the seeds give %(drawn)s.",
                cursor=cursor,
                recorded=self._recorded[cursor],
                drawn=drawn,
            )
            raise Refusal(Code.INVALID_REQUEST, detail)
        return drawn


def _read_picks(record: Record) -> list[int]:
    picks = record.get("picks")
    if not isinstance(picks, list) or len(picks) > MAX_DRAWS or {*map(type, picks)} - {int}:
        detail = Message(
            "The picks must be a list of at most %(most)s whole numbers.", most=MAX_DRAWS
        )
        raise Refusal(Code.INVALID_REQUEST, detail)
    return picks


V1 = BonusRules(1)
