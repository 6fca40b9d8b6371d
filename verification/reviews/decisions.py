"""What a reviewer decides. No decision moves money: the payout was credited when it was won."""

from collections.abc import Iterator
from contextlib import contextmanager

from games.core.refusals import Code, Refusal
from games.house.access import block_player
from games.house.events import record_event
from games.house.reasons import clean_reason, optional_note
from games.players.locking import lock_player
from games.players.models import Player
from games.storage import clock
from verification.reviews.models import Review, ReviewStatus
from verification.reviews.verdicts import replay_verdict


def approve_payout(*, review: Review, actor: Player, note: str = "") -> None:
    note = optional_note(note)
    with _moving(
        review, ReviewStatus.WAITING, ReviewStatus.APPROVED, "payout_approved", actor, note
    ):
        if not replay_verdict(review.round).matches:
            detail = "This round does not replay from its seeds, so it can only be flagged."
            raise Refusal(Code.INVALID_REQUEST, detail)
        review.decided_by, review.decided_at, review.note = actor, clock.now(), note


def flag_payout(*, review: Review, actor: Player, note: str, block: bool = False) -> None:
    note = clean_reason(note, name="note")
    with _moving(review, ReviewStatus.WAITING, ReviewStatus.FLAGGED, "payout_flagged", actor, note):
        review.decided_by, review.decided_at, review.note = actor, clock.now(), note
        if block:
            block_player(player_id=review.round.player_id, actor=actor, reason=note)


def close_flag(*, review: Review, actor: Player, note: str) -> None:
    """Ends a flagged review. The player's block stays: there may be other reasons for it."""
    note = clean_reason(note, name="note")
    with _moving(review, ReviewStatus.FLAGGED, ReviewStatus.CLOSED, "flag_closed", actor, note):
        review.closed_by, review.closed_at, review.closing_note = actor, clock.now(), note


@contextmanager
def _moving(
    review: Review, old: ReviewStatus, new: ReviewStatus, action: str, actor: Player, note: str
) -> Iterator[None]:
    # The player's lock, which a block needs anyway, also keeps two reviewers from both deciding.
    with lock_player(review.round.player_id):
        review.refresh_from_db()
        if review.status != old:
            state = review.get_status_display().lower()
            detail = f"This review is not {old}: its status is “{state}”. Nothing was changed."
            raise Refusal(Code.INVALID_REQUEST, detail)
        yield
        review.status = new
        review.save()
        record_event(
            actor=actor,
            action=action,
            subject=str(review.round),
            player_id=review.round.player_id,
            reason=note,
            before={"status": old},
            after={"status": new},
        )
