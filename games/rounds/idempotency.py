"""Doing an action once, however often its request arrives."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from games.core.fields import Record
from games.core.refusals import Code, Refusal
from games.rounds.models import MAX_REQUEST_KEY_LENGTH, AnsweredRequest
from games.rounds.seat import Seat, take_seat
from games.storage import clock, writes

KEPT_FOR = timedelta(hours=48)
_PRUNED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class RequestKey:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, key: str | None, *, route: str, body: object) -> "RequestKey | None":
        """None for a request that came without a key."""
        if key is None:
            return None
        if not (1 <= len(key) <= MAX_REQUEST_KEY_LENGTH and key.isascii() and key.isprintable()):
            raise Refusal(
                Code.INVALID_REQUEST,
                f"An Idempotency-Key has 1 to {MAX_REQUEST_KEY_LENGTH} printable ASCII characters.",
            )
        request = json.dumps([route, body], sort_keys=True, default=str)
        return cls(key, hashlib.sha256(request.encode()).hexdigest())


def act_once(
    action: Callable[[Seat], Record],
    *,
    player_id: int,
    request_key: RequestKey | None,
    game: str = "",
) -> Record:
    """Runs the action under the player's lock, and stores its reply in the same transaction."""
    key = request_key.key if request_key else ""
    with take_seat(player_id, game=game, key=key) as seat, writes.together():
        if request_key is None:
            return action(seat)
        if seat.answered is not None:
            if seat.answered.fingerprint != request_key.fingerprint:
                detail = "This Idempotency-Key was used for another request. Send a new key."
                raise Refusal(Code.IDEMPOTENCY_CONFLICT, detail)
            return json.loads(seat.answered.reply)
        reply = action(seat)
        answered = AnsweredRequest(
            player_id=player_id,
            key=request_key.key,
            fingerprint=request_key.fingerprint,
            reply=json.dumps(reply),
            created_at=seat.now,
        )
        writes.insert([answered])
        return reply


def forget_old_requests() -> None:
    # In small batches, because on SQLite each one holds up every bet.
    old = AnsweredRequest.objects.filter(created_at__lt=clock.now() - KEPT_FOR).values("pk")
    while AnsweredRequest.objects.filter(pk__in=old[:_PRUNED_AT_ONCE]).delete()[0]:
        pass
