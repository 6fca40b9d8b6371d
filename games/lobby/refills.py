"""More play money for a player who has run out."""

from games.core.cents import Cents
from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.house.models import Table
from games.players.models import Period
from games.players.partnered import refuse_if_a_partners
from games.players.safer_play import refuse_if_barred
from games.rounds.betting import take_seat
from games.rounds.contract import GAMES
from games.wallet import services as wallet
from games.wallet.models import Kind


def least_stake_cents() -> int:
    """Below this, a player is out of money."""
    return min(Table.of(game.name).min_stake_cents for game in GAMES.values() if game.offers())


def refill(*, player_id: int) -> int:
    """Grants the sign-up amount again, once a business day. Returns the new balance in cents."""
    with take_seat(player_id) as seat:
        refuse_if_a_partners(seat.player)
        refuse_if_barred(seat.player, seat.clock_time)
        if not seat.house.grant_cents:
            raise Refusal(Code.FORBIDDEN, Message("This house gives no refills."))
        if seat.wallet.balance_cents >= (least := least_stake_cents()):
            detail = Message(
                "A refill is for a balance under %(least)s, the least stake.", least=Cents(least)
            )
            raise Refusal(Code.INVALID_REQUEST, detail)
        if seat.player.rounds.open().exists():
            raise Refusal(
                Code.RIDE_OPEN, Message("You still have a stake in play. Finish that round first.")
            )
        today = seat.player.transfers.filter(
            round_id=None, created_at__gte=Period.DAY.start(seat.now)
        )
        if today.filter(kind=Kind.REFILL).exists():
            raise Refusal(
                Code.LIMIT_REACHED, Message("You have had today's refill. Come back tomorrow.")
            )
        wallet.refill(seat.wallet, cents=seat.house.grant_cents, at=seat.now)
        return seat.wallet.balance_cents
