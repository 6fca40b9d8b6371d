"""The bet slip of a browser without scripts, which travels in the form."""

import re
from dataclasses import dataclass, field

from games.core.cents import format_cents, parse_stake
from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.rules.roulette import MAX_KEYS
from games.rules.roulette_keys import parse_key

MAX_CHIPS = 1000


@dataclass(slots=True)
class Slip:
    # (key, cents) in the order placed, so that the last can be taken back.
    chips: list[tuple[str, int]] = field(default_factory=list)

    @classmethod
    def read(cls, text: str) -> "Slip":
        slip, chips = cls(), [chip.partition("=") for chip in text.split()]
        slip.place([(key, parse_stake(stake)) for key, _, stake in chips])
        return slip

    def __str__(self) -> str:
        return " ".join(f"{key}={format_cents(cents)}" for key, cents in self.chips)

    @property
    def stakes(self) -> dict[str, int]:
        stakes: dict[str, int] = {}
        for key, cents in self.chips:
            stakes[key] = stakes.get(key, 0) + cents
        return stakes

    @property
    def total_cents(self) -> int:
        return sum(cents for _, cents in self.chips)

    def place(self, bets: list[tuple[str, int]]) -> None:
        """Places them all, or none."""
        chips = self.chips + [(parse_key(key).text, cents) for key, cents in bets]
        if any(cents <= 0 for _, cents in bets):
            raise Refusal(Code.INVALID_STAKE, Message("The stake must be above zero."))
        if len(chips) > MAX_CHIPS or len(dict(chips)) > MAX_KEYS:
            detail = Message(
                "A slip holds at most %(keys)s keys and %(chips)s chips.",
                keys=MAX_KEYS,
                chips=MAX_CHIPS,
            )
            raise Refusal(Code.INVALID_REQUEST, detail)
        self.chips = chips

    def remove(self, key: str) -> None:
        self.chips = [chip for chip in self.chips if chip[0] != key]


def typed_keys(text: str) -> list[str]:
    """Keys are parted by commas, semicolons, or a space before the next kind."""
    parts = re.split(r"[,;]|(?<=\w)\s+(?=[A-Za-z][A-Za-z0-9]{0,2} ?:)", " ".join(text.split()))
    return [part.strip() for part in parts if part.strip()]
