"""Every reason to refuse a bet. All are decided before the draw."""

import math
from collections.abc import Mapping

from games.core.cents import display_cents
from games.core.refusals import Code, Refusal
from games.house.models import Table
from games.players.models import Period
from games.players.safer_play import refuse_if_barred
from games.rounds.models import Round
from games.rounds.seat import Seat
from games.wallet.services import refuse_unless_covered


def admit_bet(
    seat: Seat,
    *,
    stakes_cents: Mapping[str, int],
    server_seed_hash: str | None,
    may_stay_open: bool = False,
) -> None:
    """`stakes_cents` maps a name for each stake, used in refusals, to its amount."""
    total_cents = sum(stakes_cents.values())
    refuse_if_barred(seat.player, seat.now)
    if not (seat.house.is_open and seat.table.is_open):
        closed = "This game" if seat.house.is_open else "The house"
        raise Refusal(Code.GAME_CLOSED, f"{closed} is closed to new rounds for now.")
    _check_table_limits(seat.table, stakes_cents)
    if may_stay_open and seat.player.rounds.open().filter(game=seat.table.game).exists():
        raise Refusal(Code.RIDE_OPEN, "You have a ride open. Cash it out or ride on first.")
    if server_seed_hash not in (None, seat.pair.server_seed_hash):
        detail = "Your seed pair has changed. Look at the new commitment, then bet again."
        raise Refusal(Code.SEED_CHANGED, detail)
    _check_loss_limits(seat, total_cents)
    refuse_unless_covered(seat.wallet, total_cents)
    _check_pace(seat)


def _check_table_limits(table: Table, stakes_cents: Mapping[str, int]) -> None:
    for name, cents in stakes_cents.items():
        if not table.min_stake_cents <= cents <= table.max_stake_cents:
            least, most = display_cents(table.min_stake_cents), display_cents(table.max_stake_cents)
            detail = f"The stake on {name} must be {least} to {most}, not {display_cents(cents)}."
            raise Refusal(Code.INVALID_STAKE, detail)
    if (total := sum(stakes_cents.values())) > table.max_round_cents:
        most = display_cents(table.max_round_cents)
        detail = f"The stakes add up to {display_cents(total)}; a round takes at most {most}."
        raise Refusal(Code.INVALID_STAKE, detail)


def _check_loss_limits(seat: Seat, stake_cents: int) -> None:
    in_force = [
        (limit_cents + result_cents, limit_cents, Period(limit.period))
        for limit, result_cents in seat.loss_limits
        if (limit_cents := limit.cents_at(seat.now)) is not None
    ]
    if not in_force:
        return
    left_cents, limit_cents, period = min(in_force)
    if stake_cents > left_cents:
        raise Refusal(
            Code.LIMIT_REACHED,
            f"That could pass your {period.label} loss limit of {display_cents(limit_cents)}: "
            f"{display_cents(max(left_cents, 0))} of it is left.",
        )


def _check_pace(seat: Seat) -> None:
    pause = seat.house.min_seconds_between_rounds
    if not pause:
        return
    starts = Round.objects.filter(player=seat.player).values_list("created_at", flat=True)
    latest = starts.order_by("-created_at").first()
    if latest and (wait := math.ceil(pause - (seat.now - latest).total_seconds())) > 0:
        detail = f"This house keeps {pause} seconds between rounds. Play again in {wait}."
        raise Refusal(Code.THROTTLED, detail, retry_after_seconds=wait)
