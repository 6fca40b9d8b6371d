from typing import Any

from django.contrib import admin

from verification.backoffice import cells
from verification.backoffice.adjustments import approve_adjustment, reject_adjustment
from verification.backoffice.admin.actions import FormAction
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.filters import status_filter
from verification.backoffice.admin.forms import NoteForm, OptionalNoteForm
from verification.backoffice.cells import PLAYER, column
from verification.backoffice.models import Adjustment, Decision
from verification.backoffice.submissions import Outcome

MAY_DECIDE = "backoffice.change_adjustment"
REQUESTED = column("requested", cells.moment, "requested_at")
AMOUNT = column("amount", lambda row: cells.amount(row.amount_cents, signed=True))
STATUS = column("status", cells.badge, "status")


def _decision(row: Adjustment) -> str:
    waiting = f"Any operator or administrator but {row.requested_by} can approve it."
    return cells.signature(row.decided_by, row.decided_at, row.note) or waiting


@admin.register(Adjustment)
class AdjustmentAdmin(OfficeAdmin):
    list_display = (REQUESTED, PLAYER, AMOUNT, "reason", "requested_by", STATUS, "decided_by")
    list_filter = (status_filter(Decision.choices),)
    search_help_text = "A player's name"
    related = ("player", "requested_by", "decided_by")
    empty_text = "No adjustments yet. One starts from a player's page."
    fieldsets = cells.fieldset(
        "Adjustment",
        *(STATUS, PLAYER, AMOUNT),
        column("balance now", cells.amount, "player.wallet.balance_cents"),
        column("request", lambda r: cells.signature(r.requested_by, r.requested_at, r.reason)),
        column("decision", _decision),
    )
    actions_detail = ("approve", "reject")
    shows_forms = True

    @FormAction(
        "Approve",
        MAY_DECIDE,
        "Moves the money at once, as a new transfer.",
        OptionalNoteForm,
        offered=lambda row, user: row.status == Decision.WAITING and row.requested_by_id != user.pk,
    )
    def approve(self, request: Any, row: Adjustment, note: str) -> Outcome:
        approve_adjustment(adjustment=row, actor=request.user, note=note)
        return Outcome(f"Approved. The balance of {row.player} is adjusted.")

    @FormAction(
        "Reject",
        MAY_DECIDE,
        "Ends the request. No money moves.",
        NoteForm,
        offered=lambda row, user: row.status == Decision.WAITING,
        danger=True,
    )
    def reject(self, request: Any, row: Adjustment, note: str) -> Outcome:
        reject_adjustment(adjustment=row, actor=request.user, note=note)
        return Outcome("Rejected. No money moved.")
