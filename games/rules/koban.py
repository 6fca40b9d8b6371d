"""Koban Flip, rules version 1: a ride of up to ten coin flips on one nonce."""

from collections.abc import Iterator

from games.core import fields
from games.core.stream import HashStream

GAME = "koban"
VERSION = 1
MAX_FLIPS = 10
OMOTE, URA = FACES = ("omote", "ura")
LOST, CASHED_OUT, TOP = ENDINGS = ("lost", "cashed_out", "top")

# floor(1.96^n × 100), from no win to ten.
RUNG_HUNDREDTHS = tuple(196**wins * 100 // 100**wins for wins in range(MAX_FLIPS + 1))


def face_of(u: float) -> str:
    return OMOTE if u < 0.5 else URA


def face(stream: HashStream, nonce: int, flip: int) -> str:
    return face_of(stream.draw(nonce, flip - 1))


def faces(stream: HashStream, nonce: int) -> list[str]:
    return [face(stream, nonce, flip) for flip in range(1, MAX_FLIPS + 1)]


def pot_cents(stake_cents: int, wins: int) -> int:
    """Floored once, from the stake: flooring after each win would fall short of the ladder."""
    return stake_cents * RUNG_HUNDREDTHS[wins] // 100


def payout_cents(stake_cents: int, flips: int, ending: str) -> int:
    return 0 if ending == LOST else pot_cents(stake_cents, flips)


def forced_ending(flip: int, *, won: bool) -> str | None:
    """How a flip ends its ride, or None if the player may choose."""
    if not won:
        return LOST
    return TOP if flip == MAX_FLIPS else None


def replay(stream: HashStream, nonce: int, record: fields.Record) -> Iterator[str]:
    """Each way in which a settled ride differs from what the seeds and the rules give."""
    stake_cents = fields.read_stake(record)
    flips = fields.read_objects(record, "flips", MAX_FLIPS)
    ending = None
    for number, flip in enumerate(flips, start=1):
        if ending:
            yield f"Flip {number} was made after the ride was lost."
            break
        drawn = face(stream, nonce, number)
        if (recorded := fields.read_text(flip, "face", FACES)) != drawn:
            yield f"Flip {number} shows {recorded}, but the seeds give {drawn}."
        ending = forced_ending(number, won=fields.read_text(flip, "call", FACES) == drawn)
    ending = ending or CASHED_OUT
    if (recorded := fields.read_text(record, "ending", ENDINGS)) != ending:
        yield f"The ending is {recorded}, but should be {ending}."
    yield from fields.amount_mismatch(
        "The payout",
        fields.read_cents(record, "payout"),
        payout_cents(stake_cents, len(flips), ending),
    )
