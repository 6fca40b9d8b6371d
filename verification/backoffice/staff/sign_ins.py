"""Failed staff sign-ins, for the event log."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from games.house.access import subject_of
from games.house.events import record_event
from games.house.models import Event
from games.players.models import Player
from games.storage import clock
from games.web.throttles import client_address

# A player's session lasts for months, because it is a guest's only key. Staff get a working day.
STAFF_SESSION_SECONDS = int(timedelta(hours=12).total_seconds())


def record_wrong_password(
    *, credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any
) -> None:
    """Names that are not a staff member's stay out of the log: some are mistyped passwords."""
    name = str(credentials.get("username") or "")
    member = Player.objects.named(name).filter(is_staff=True).first()
    if member is None:
        return
    reason = "wrong password" if member.is_active else "the account is deactivated"
    if getattr(request, "axes_locked_out", False):
        # Nothing limits attempts during a lock-out, and the log is for ever: note only the first.
        reason = "locked out after too many wrong passwords"
        recent = Event.objects.filter(created_at__gt=clock.now() - settings.AXES_COOLOFF_TIME)
        if recent.filter(subject=subject_of(member), reason=reason).exists():
            return
    record_failed_sign_in(member=member, reason=reason, request=request)


def record_failed_sign_in(*, member: Player, reason: str, request: HttpRequest | None) -> None:
    record_event(
        actor=None,
        action="sign_in_failed",
        subject=subject_of(member),
        reason=reason,
        after={"address": client_address(request), "at": request.path} if request else None,
    )
