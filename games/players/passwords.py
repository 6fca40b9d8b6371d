from axes.utils import reset as forget_wrong_passwords
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from games.players.locking import lock_player
from games.players.models import Player
from games.players.tokens import revoke_tokens


class NotTheNameValidator:
    """Django's similarity check would also refuse long passwords that 1.0 accepts."""

    def validate(self, password: str, user: Player | None = None) -> None:
        if user and password.strip().casefold() == user.username.casefold():
            raise ValidationError(self.get_help_text(), code="password_is_name")

    def get_help_text(self) -> str:
        return _("The password must not be the username.")


def change_password(*, player_id: int, password: str) -> Player:
    """Writes that one field, so that a stale copy of the player cannot undo a break or a block."""
    password_hash = make_password(password)
    with lock_player(player_id) as player:
        player.password = password_hash
        player.save(update_fields=["password"])
        return player


def reset_password(*, player_id: int, password: str) -> None:
    """For someone who lost their way in. Whoever else had one loses it."""
    player = change_password(player_id=player_id, password=password)
    revoke_tokens(player_id=player_id)
    forget_wrong_passwords(username=player.username.upper())
