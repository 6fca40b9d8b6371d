"""European roulette, rules version 1."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from games.core import fields
from games.core.refusals import Code, Refusal
from games.core.stream import HashStream
from games.rules.roulette_keys import POCKETS, BetKey, parse_key

GAME = "roulette"
VERSION = 1
MAX_KEYS = 200
RTP = Fraction(36, POCKETS)
WHEEL = (
    0, 32, 15, 19, 4, 21, 2, 25, 17, 34, 6, 27, 13, 36, 11, 30, 8, 23, 10,
    5, 24, 16, 33, 1, 20, 14, 31, 9, 22, 18, 29, 7, 28, 12, 35, 3, 26,
)  # fmt: skip


def pocket_of(u: float) -> int:
    # In doubles, as the public verifier does it: exact arithmetic differs at pocket boundaries.
    return min(int(u * POCKETS), POCKETS - 1)


def spin(stream: HashStream, nonce: int) -> int:
    return pocket_of(stream.draw(nonce, 0))


def merge_bets(bets: Iterable[tuple[str, int]]) -> dict[BetKey, int]:
    """Cents per key from (typed key, cents), in the order first placed."""
    stakes: dict[BetKey, int] = {}
    for typed, stake_cents in bets:
        key = parse_key(typed)
        if stake_cents <= 0:
            raise Refusal(Code.INVALID_STAKE, f"The stake on {key.text} must be above zero.")
        stakes[key] = stakes.get(key, 0) + stake_cents
    if not 1 <= len(stakes) <= MAX_KEYS:
        raise Refusal(
            Code.INVALID_REQUEST, f"A spin takes bets on 1 to {MAX_KEYS} keys, not {len(stakes)}."
        )
    return stakes


def payout_cents(stakes: dict[BetKey, int], pocket: int) -> int:
    return sum(key.payout_cents(stake_cents, pocket) for key, stake_cents in stakes.items())


def replay(stream: HashStream, nonce: int, record: fields.Record) -> Iterator[str]:
    """Each way in which a settled spin differs from what the seeds and the rules give."""
    pocket = spin(stream, nonce)
    if (recorded := fields.read_integer(record, "pocket")) != pocket:
        yield f"The pocket is {recorded}, but the seeds give {pocket}."
    stakes: dict[BetKey, int] = {}
    for bet in fields.read_objects(record, "bets", MAX_KEYS):
        key = parse_key(fields.read_text(bet, "key"))
        if key in stakes:
            yield f"The key {key.text} is listed twice."
        stake_cents = fields.read_stake(bet)
        stakes[key] = stakes.get(key, 0) + stake_cents
        yield from fields.amount_mismatch(
            f"The payout on {key.text}",
            fields.read_cents(bet, "payout"),
            key.payout_cents(stake_cents, pocket),
        )
    yield from fields.amount_mismatch(
        "The stake", fields.read_cents(record, "stake"), sum(stakes.values())
    )
    yield from fields.amount_mismatch(
        "The payout", fields.read_cents(record, "payout"), payout_cents(stakes, pocket)
    )
