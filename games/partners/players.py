"""Partners' players, whom a partner knows by an id of its own."""

import secrets
from contextlib import suppress

from django.contrib.auth.hashers import make_password
from django.db import IntegrityError

from games.core.refusals import Code, Refusal, quoted
from games.lobby.accounts import open_account
from games.partners.models import Launch, Partner
from games.players.models import Player


def find_player(partner: Partner, external_id: str) -> Player:
    """Another partner's player is as absent as one that never was."""
    player = Player.objects.filter(partner_id=partner.pk, external_id=external_id).first()
    if player is None:
        detail = f"You have no player {quoted(external_id)}. A launch or a deposit makes one."
        raise Refusal(Code.NOT_FOUND, detail)
    return player


def find_or_open_player(partner: Partner, external_id: str) -> Player:
    with suppress(Refusal):
        return find_player(partner, external_id)
    newcomer = Player(
        # No name that a person chooses can hold a colon. The id stays out, so it can be erased.
        username=f"partner{partner.pk}:{secrets.token_hex(8)}",
        password=make_password(None),
        partner_id=partner.pk,
        external_id=external_id,
    )
    try:
        return open_account(newcomer, grant_cents=0)
    except IntegrityError:
        # Another request made the player a moment earlier.
        return find_player(partner, external_id)


def forget_external_id(*, player_id: int) -> None:
    """Call it under the player's lock. The id's next use makes a new player."""
    Launch.objects.filter(player_id=player_id).delete()
    Player.objects.filter(pk=player_id).update(external_id=None)
