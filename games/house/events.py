from typing import Any

from games.house.models import Event
from games.players.models import Player


def record_event(
    *,
    actor: Player | None,
    action: str,
    subject: str,
    player_id: int | None = None,
    reason: str = "",
    before: dict[str, Any] | None = None,
    after: dict[str, Any] | None = None,
) -> Event:
    """Logs a change. Call it in that change's transaction, so that neither exists alone."""
    return Event.objects.create(
        actor=actor,
        action=action,
        subject=subject[:200],
        player_id=player_id,
        reason=reason,
        before=before,
        after=after,
    )
