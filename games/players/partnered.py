"""What a partner's player does without: a refill, a password and API tokens."""

from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.players.models import Player


def refuse_if_a_partners(player: Player) -> None:
    if player.partner_id is not None:
        detail = Message("Your coins and your sign-in come from the site that sent you here.")
        raise Refusal(Code.FORBIDDEN, detail)
