"""One player's rounds and transfers: replayed, tied to each other, and added to their days."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from games.core import fields
from games.core.cents import format_cents
from games.core.fields import Record
from games.core.refusals import Refusal
from games.core.seeds import clean_hex_64
from games.core.stream import HashStream, commitment
from games.rules.ruleset import Definitions, Wager
from games.rules.versions import replay_round
from verification.replay.audit.figures import Days, LineKey
from verification.replay.audit.format import (
    DEPOSIT,
    IN_PLAY,
    PAYOUT,
    ROUTES,
    STAKE,
    WALLET,
    WITHDRAWAL,
)
from verification.replay.audit.reading import Problems, read_name, read_time, unusable
from verification.replay.audit.variants import Variants

Lines = Iterator[tuple[str, Record]]

# An honest pack has a few: rounds and transfers come in the same order.
MOST_AWAITED = 100_000
PAIRS_REMEMBERED = 1000


class _Draw(NamedTuple):
    pair: str
    client_seed: object
    nonce: int


@dataclass(slots=True)
class Books:
    """What the accounts add up to."""

    days: Days
    problems: Problems
    # What each partner's transfers have yet to account for, by partner and kind.
    partner_cents: dict[tuple[int, str], int] = field(default_factory=dict)
    variants: Variants = field(default_factory=Variants)
    rounds: Counter[str] = field(default_factory=Counter)


class Account:
    def __init__(self, books: Books, player: str, opening_cents: int) -> None:
        self._books, self._days, self._problems = books, books.days, books.problems
        self._player, self._balance = player, opening_cents
        # What the rounds put in play, less what the transfers did.
        self._unheld_cents = 0
        # The transfers that the rounds read so far call for: cents by round, kind and day.
        self._awaited: dict[tuple[str, str, int], int] = {}
        self._last_draw: _Draw | None = None
        self._pairs_left: deque[str] = deque(maxlen=PAIRS_REMEMBERED)
        self._last_seed: dict[str, str] = {}

    def check(self, rounds: Lines, transfers: Lines) -> None:
        for where, transfer in transfers:
            with self._problems.reading(where):
                self._add_transfer(where, transfer, rounds)
        for line in rounds:
            self._read_round(*line)
        self._give_up_waiting()
        if self._unheld_cents:
            detail = "The transfers into and out of play do not match the stakes of open rounds."
            self._problems.add(f"player {self._player}", detail)

    def _add_transfer(self, where: str, transfer: Record, rounds: Lines) -> None:
        kind, source, target = (read_name(transfer, name) for name in ("kind", "source", "target"))
        cents = fields.read_cents(transfer, "amount")
        place = self._days.place_of(read_time(transfer.get("created_at")))
        if (kind, source, target) not in ROUTES or cents <= 0:
            raise unusable(f"No {kind} can move {format_cents(cents)} from {source} to {target}.")
        if not self._days.covers(place):
            raise unusable("The transfer is dated outside the pack's days.")
        flow, sign = ROUTES[kind, source, target]
        gained = cents * ((target == WALLET) - (source == WALLET))
        self._days.all[place].cents.update({flow: sign * cents, "gained": gained})
        self._unheld_cents -= cents * ((target == IN_PLAY) - (source == IN_PLAY))

        due, self._balance = self._balance + gained, fields.read_cents(transfer, "balance_after")
        if self._balance != due:
            said = format_cents(self._balance)
            self._problems.add(where, f"It leaves {said}, but should leave {format_cents(due)}.")
        elif due < 0:
            self._problems.add(where, "It overdraws the wallet.")
        if kind in (DEPOSIT, WITHDRAWAL):
            key = fields.read_integer(transfer, "partner"), kind
            if key not in self._books.partner_cents:
                raise unusable("Its partner is not among the pack's partners.")
            self._books.partner_cents[key] -= cents
        if kind in (STAKE, PAYOUT):
            movement = read_name(transfer, "round"), kind, place
            while movement not in self._awaited and (line := next(rounds, None)):
                self._read_round(*line)
            if self._awaited.pop(movement, None) != cents:
                raise unusable(f"Round {movement[0]} has no {kind} of {format_cents(cents)} then.")

    def _read_round(self, where: str, played: Record) -> None:
        with self._problems.reading(where):
            self._add_round(where, played)
        if len(self._awaited) > MOST_AWAITED:
            self._give_up_waiting()

    def _add_round(self, where: str, played: Record) -> None:
        name, stake = read_name(played, "id"), fields.read_stake(played)
        is_open = played.get("settled_at") is None
        payout = 0 if is_open else fields.read_cents(played, "payout")
        began = self._days.place_of(read_time(played.get("created_at")))
        ended = self._days.place_of(None if is_open else read_time(played["settled_at"]))
        if began > ended or ended < 0 or began == len(self._days.all):
            raise unusable(f"Round {name} was not in play on any of the pack's days.")
        began_here, ended_here = self._days.covers(began), self._days.covers(ended)
        if began_here:
            if (name, STAKE, began) in self._awaited:
                raise unusable(f"Round {name} is listed twice.")
            self._awaited[name, STAKE, began] = stake
            self._follow_nonce(where, played)
        if ended_here and payout:
            self._awaited[name, PAYOUT, ended] = payout
        self._unheld_cents += stake * (began_here - ended_here)

        seed = self._seed_of(played)
        state = "open" if not ended_here else "replayed" if seed else "unrevealed"
        self._books.rounds[state] += 1
        key, variants = LineKey.of(played), self._books.variants
        faults = _replay(played, seed, variants.definitions, is_open=is_open) if seed else []
        for fault in faults:
            self._problems.add(where, f"Round {name}: {fault}")
        try:
            wagers = variants.wagers(played, key)
        except Refusal as refusal:
            if refusal.detail not in faults:
                self._problems.add(where, f"Round {name}: {refusal.detail}")
            return
        if ended_here:
            self._days.all[ended].lines[key].add_round(stake, payout)
        self._add_wagers(played, key, wagers, began, ended)
        # This much needs no seed.
        if not seed and wagers[0].turnover_cents != stake:
            self._problems.add(where, f"Round {name}: its stake is not that of its bets.")
        if not seed and not is_open and wagers[-1].wins_cents != payout:
            self._problems.add(where, f"Round {name}: its payout is not what its result gives.")

    def _add_wagers(
        self, played: Record, key: LineKey, wagers: list[Wager], began: int, ended: int
    ) -> None:
        days = self._days
        places = [began] * len(wagers)
        if "wager_times" in played:
            places = [days.place_of(read_time(each)) for each in played["wager_times"]]
        if len(places) != len(wagers) or [began, *places, ended] != sorted([began, *places, ended]):
            raise unusable("Its wager_times are not one for each bet, in order, within the round.")
        for place, wager in zip(places, wagers, strict=True):
            if days.covers(place):
                lines = days.all[place].lines
                lines[key].add_wager(wager)
                for kind, share in wager.by_kind.items():
                    line = lines[key._replace(bet_kind=kind)]
                    line.add_wager(share)
                    line.add_round(share.turnover_cents, share.wins_cents)
        for night in range(max(began, 0), ended):
            stake = fields.read_stake(played)
            pots = [w.wins_cents for place, w in zip(places, wagers, strict=True) if place <= night]
            days.all[night].cents.update(in_play=stake, open_pots=[stake, *pots][-1])

    def _follow_nonce(self, where: str, played: Record) -> None:
        """Only a player's first round in the pack can follow rounds that are not in it."""
        pair, nonce = read_name(played, "server_seed_hash"), fields.read_integer(played, "nonce")
        last, self._last_draw = self._last_draw, _Draw(pair, played.get("client_seed"), nonce)
        if last is None:
            return
        if nonce != (due := last.nonce + 1 if last.pair == pair else 1):
            self._problems.add(where, f"Its nonce is {nonce}, but {due} comes next on its pair.")
        if last.pair != pair:
            if pair in self._pairs_left:
                self._problems.add(where, "It is on a pair that the player had left.")
            self._pairs_left.append(last.pair)
        elif last.client_seed != self._last_draw.client_seed:
            self._problems.add(where, "Its pair had another client seed in the round before.")

    def _seed_of(self, played: Record) -> str | None:
        """A seed that was given for one round holds for its pair's later ones, given or not."""
        pair = read_name(played, "server_seed_hash")
        if played.get("server_seed") is not None:
            seed = clean_hex_64(fields.read_text(played, "server_seed"), name="server seed")
            self._last_seed = {pair: seed}
        return self._last_seed.get(pair)

    def _give_up_waiting(self) -> None:
        for (name, kind, _), cents in self._awaited.items():
            detail = f"No transfer moves its {kind} of {format_cents(cents)}."
            self._problems.add(f"round {name}", detail)
        self._awaited.clear()


def _replay(played: Record, seed: str, definitions: Definitions, *, is_open: bool) -> list[str]:
    if commitment(seed) != played["server_seed_hash"]:
        return ["Its server seed does not hash to its commitment."]
    # As it stands: what counts as printable depends on the version of Python.
    stream = HashStream(seed, fields.read_text(played, "client_seed"))
    return replay_round(stream, played, is_open=is_open, definitions=definitions)
