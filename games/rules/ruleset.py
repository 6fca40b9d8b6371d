"""What every version of every game's rules provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

from games.core.cents import format_cents
from games.core.fields import Record
from games.core.messages import Message
from games.core.stream import HashStream


@dataclass(frozen=True, slots=True)
class Wager:
    """One independent bet, such as a spin or a flip."""

    turnover_cents: int
    wins_cents: int
    # Everything that it could have won: (chance, cents).
    outcomes: Sequence[tuple[Fraction, int]]
    # Its share in each of the rules' `bet_kinds`.
    by_kind: Mapping[str, "Wager"] = field(default_factory=dict)


@dataclass(frozen=True)
class Rules(ABC):
    """One version of a game. Its methods raise Refusal for a record that they cannot read."""

    game: ClassVar[str]
    # The titles of the kinds of bet that reports list apart.
    bet_kinds: ClassVar[Mapping[str, str]] = {}

    version: int

    @abstractmethod
    def replay(self, stream: HashStream, nonce: int, record: Record) -> Iterator[str]:
        """Each way in which a settled round differs from what the seeds and these rules give."""

    def replay_open(self, stream: HashStream, nonce: int, record: Record) -> Iterator[str]:
        """Each way in which the steps of an open round differ from what the seeds give."""
        yield Message("A round of this game cannot be open.")

    @abstractmethod
    def wagers(self, record: Record) -> list[Wager]:
        """A round's bets, in order. An open round is worth what its latest one won."""


def wrong_payout(recorded_cents: int, due_cents: int) -> Iterator[str]:
    if recorded_cents != due_cents:
        yield Message(
            "The payout is %(recorded)s, but should be %(due)s.",
            recorded=format_cents(recorded_cents),
            due=format_cents(due_cents),
        )
