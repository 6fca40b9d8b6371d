"""The writes that every game's round goes through."""

from games.core.stream import HashStream
from games.rounds.models import Round
from games.rounds.seat import Seat
from games.seeds.vault import stream_of
from games.storage import writes
from games.wallet import services as wallet


def next_draw(seat: Seat) -> tuple[HashStream, int]:
    """The stream and the nonce of the round that `start_round` is about to write."""
    return stream_of(seat.pair), seat.pair.rounds_played + 1


def start_round(
    seat: Seat, *, rules_version: int, stake_cents: int, payout_cents: int | None
) -> Round:
    """Takes the nonce and the stake of an admitted bet. Without a payout the round stays open."""
    seat.pair.rounds_played += 1
    started = Round(
        player_id=seat.player.pk,
        pair=seat.pair,
        nonce=seat.pair.rounds_played,
        game=seat.table.game,
        rules_version=rules_version,
        stake_cents=stake_cents,
        payout_cents=payout_cents,
        balance_after_cents=seat.wallet.balance_cents - stake_cents + (payout_cents or 0),
        created_at=seat.now,
        settled_at=None if payout_cents is None else seat.now,
    )
    writes.insert_with_id(started)
    writes.update(seat.pair, "rounds_played")
    wallet.take_stake(
        seat.wallet,
        round_id=started.pk,
        stake_cents=stake_cents,
        payout_cents=payout_cents,
        at=seat.now,
    )
    return started


def settle_round(seat: Seat, open_round: Round, *, payout_cents: int) -> None:
    wallet.settle_held_stake(
        seat.wallet,
        round_id=open_round.pk,
        stake_cents=open_round.stake_cents,
        payout_cents=payout_cents,
        at=seat.now,
    )
    open_round.payout_cents, open_round.settled_at = payout_cents, seat.now
    open_round.balance_after_cents = seat.wallet.balance_cents
    open_round.save(update_fields=["payout_cents", "settled_at", "balance_after_cents"])
