from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from verification.backoffice import cells
from verification.backoffice.adjustments import approve_adjustment, reject_adjustment
from verification.backoffice.admin.base import OfficeAdmin, Operation
from verification.backoffice.admin.forms import NoteForm, OptionalNoteForm
from verification.backoffice.admin.listing import account_named, choice_filter
from verification.backoffice.cells import Panel
from verification.backoffice.models import Adjustment, Decision

MAY_DECIDE = "backoffice.change_adjustment"


@admin.register(Adjustment)
class AdjustmentAdmin(OfficeAdmin):
    list_display = ("requested", "owner", "amount", "why", "requested_by", "standing", "decided_by")
    list_filter = (choice_filter("status", Decision.choices),)
    search_help_text = "A player's name"
    related = ("player", "requested_by", "decided_by")
    empty_text = "No adjustments yet. One starts from a player's page."
    detail_template = "backoffice/decision.html"

    def search(self, queryset: QuerySet[Adjustment], text: str) -> QuerySet[Adjustment]:
        player = account_named(text)
        return queryset.filter(player=player) if player else queryset.none()

    def panels(self, request: HttpRequest, row: Adjustment) -> list[Panel]:
        facts = [
            ("Status", self.standing(row)),
            ("Player", self.owner(row)),
            ("Amount", self.amount(row)),
            ("Balance now", cells.amount(row.player.wallet.balance_cents)),
            ("Reason", row.reason),
            ("Requested by", row.requested_by),
            ("Requested", self.requested(row)),
            ("Decided by", row.decided_by),
            ("Decided", cells.moment(row.decided_at)),
            ("Note", row.note),
        ]
        waiting = row.status == Decision.WAITING
        note = f"Any operator or administrator but {row.requested_by} can approve it."
        return [Panel("Adjustment", facts, note=note if waiting else "", wide=True)]

    @Operation(
        "Approve",
        MAY_DECIDE,
        "Moves the money at once, as a new transfer.",
        OptionalNoteForm,
        offered=lambda row, user: row.status == Decision.WAITING and row.requested_by_id != user.pk,
    )
    def approve(self, request: Any, row: Adjustment, note: str) -> str:
        approve_adjustment(adjustment=row, actor=request.user, note=note)
        return f"Approved. The balance of {row.player} is adjusted."

    @Operation(
        "Reject",
        MAY_DECIDE,
        "Ends the request. No money moves.",
        NoteForm,
        offered=lambda row, user: row.status == Decision.WAITING,
        danger=True,
    )
    def reject(self, request: Any, row: Adjustment, note: str) -> str:
        reject_adjustment(adjustment=row, actor=request.user, note=note)
        return "Rejected. No money moved."

    def requested(self, row: Adjustment) -> str:
        return cells.moment(row.requested_at)

    @admin.display(description="player")
    def owner(self, row: Adjustment) -> str:
        return cells.link_to(row.player)

    def amount(self, row: Adjustment) -> str:
        return cells.amount(row.amount_cents, signed=True)

    def why(self, row: Adjustment) -> str:
        return Truncator(row.reason).chars(60)

    @admin.display(description="status")
    def standing(self, row: Adjustment) -> str:
        return cells.badge(row.status)
