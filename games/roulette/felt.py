"""Where each bet lies on a European felt, and what to call it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from games.rules.roulette_keys import NAMED_POCKETS, RED, BetKey, parse_key

_ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}
_LINE_KINDS = {2: "sp", 3: "st", 4: "co", 6: "sl"}


@dataclass(frozen=True, slots=True)
class Spot:
    key: BetKey
    # What the felt prints there. Empty for a spot on a line between numbers.
    label: str = ""

    @property
    def pockets(self) -> str:
        return " ".join(map(str, sorted(self.key.pockets)))


@dataclass(frozen=True, slots=True)
class Felt:
    zero: Spot
    # For each street, the line before it and then the street itself, six spots to a strip.
    strips: list[list[Spot]]
    columns: list[Spot]
    dozens: list[Spot]
    even_chances: list[Spot]


def colour_of(pocket: int) -> str:
    if pocket == 0:
        return "green"
    return "red" if pocket in RED else "black"


def name_of(key: BetKey) -> str:
    prefix, rest = key.text.split(":")
    if prefix == "ev":
        halves = {"low": "Low 1–18", "high": "High 19–36"}
        return halves.get(rest, rest.capitalize())
    if prefix in NAMED_POCKETS:
        return f"{_ORDINALS[rest]} {key.kind.title}"
    is_trio = prefix == "st" and 0 in key.pockets
    return f"{'Trio' if is_trio else key.kind.title.capitalize()} {rest}"


@cache
def felt() -> Felt:
    strips = []
    for first in range(1, 37, 3):
        street = [first, first + 1, first + 2]
        before = [max(0, number - 3) for number in street]
        strips += [_strip(before, street), _strip(street)]
    evens = {"low": "1–18", "even": "Even", "red": "Red", "black": "Black", "odd": "Odd"}
    return Felt(
        zero=_spot([0]),
        strips=strips,
        columns=[Spot(parse_key(f"col:{n}"), "2 to 1") for n in _ORDINALS],
        dozens=[Spot(parse_key(f"dz:{n}"), f"{place} 12") for n, place in _ORDINALS.items()],
        even_chances=[
            Spot(parse_key(f"ev:{name}"), label)
            for name, label in (evens | {"high": "19–36"}).items()
        ],
    )


def _strip(*streets: list[int]) -> list[Spot]:
    """From the felt's edge inwards: all three columns, then each column and each pair of them."""
    spans = [(0, 3), (0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]
    return [_spot(n for street in streets for n in street[start:end]) for start, end in spans]


def _spot(numbers: Iterable[int]) -> Spot:
    pockets = set(numbers)
    listed = "-".join(map(str, pockets))
    if len(pockets) == 1:
        return Spot(parse_key(f"n:{listed}"), listed)
    prefix = "f4" if pockets == {0, 1, 2, 3} else _LINE_KINDS[len(pockets)]
    return Spot(parse_key(f"{prefix}:{listed}"))
