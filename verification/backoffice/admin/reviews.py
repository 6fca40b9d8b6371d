from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from games.rounds.models import Round
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin, Operation, done
from verification.backoffice.admin.forms import NoteForm, OptionalNoteForm
from verification.backoffice.admin.listing import account_named, choice_filter, hex_prefix
from verification.backoffice.admin.players import standing_of
from verification.backoffice.admin.rounds import game_title, round_panels, short_id
from verification.backoffice.cells import Link, Panel
from verification.backoffice.figures import record_panel
from verification.reviews.decisions import approve_payout, close_flag, flag_payout
from verification.reviews.models import Review, ReviewStatus

MAY_DECIDE = "reviews.change_review"


class FlagForm(NoteForm):
    block = forms.BooleanField(required=False, label="Block the account too")


@admin.register(Review)
class ReviewAdmin(OfficeAdmin):
    list_display = (
        "short_id",
        "settled",
        "owner",
        "game",
        "stake",
        "payout",
        "multiple",
        "standing",
    )
    list_filter = (choice_filter("status", ReviewStatus.choices),)
    search_help_text = "Player or round id"
    related = ("round__player",)
    empty_text = "No payout has been large enough to review yet."
    detail_template = "backoffice/decision.html"

    def search(self, queryset: QuerySet[Review], text: str) -> QuerySet[Review]:
        found = Q(round__in=Round.objects.filter(hex_prefix("public_id", text, 32)))
        if player := account_named(text):
            found |= Q(round__player=player)
        return queryset.filter(found)

    def panels(self, request: HttpRequest, row: Review) -> list[Panel]:
        player = row.round.player
        facts = [
            ("Status", self.standing(row)),
            ("Multiple of its stake", self.multiple(row)),
            ("Queued for paying", row.queued_because),
            ("Account", standing_of(player)),
            ("Decided by", row.decided_by),
            ("Decided", cells.moment(row.decided_at)),
            ("Note", row.note),
            ("Flag closed by", row.closed_by),
            ("Flag closed", cells.moment(row.closed_at)),
            ("Closing note", row.closing_note),
        ]
        others = Link("This player's reviews", cells.list_url(Review, q=player.username))
        played, replay, *rest = round_panels(row.round, [])
        review = Panel("Payout review", facts, links=[others], wide=True)
        return [review, played, replay, record_panel(player), *rest]

    @Operation(
        "Approve",
        MAY_DECIDE,
        "The payout is in order. It was credited when it was won.",
        OptionalNoteForm,
        offered=lambda row, user: row.status == ReviewStatus.WAITING,
    )
    def approve(self, request: Any, row: Review, note: str) -> HttpResponse:
        approve_payout(review=row, actor=request.user, note=note)
        return _on_to_the_next(request, f"Approved the payout to {row.round.player}.")

    @Operation(
        "Flag",
        MAY_DECIDE,
        "The flag stays on the dashboard until someone closes it.",
        FlagForm,
        offered=lambda row, user: row.status == ReviewStatus.WAITING,
        danger=True,
    )
    def flag(self, request: Any, row: Review, note: str, block: bool) -> HttpResponse:
        flag_payout(review=row, actor=request.user, note=note, block=block)
        blocked = ", and blocked the account" if block else ""
        return _on_to_the_next(request, f"Flagged the payout to {row.round.player}{blocked}.")

    @Operation(
        "Close the flag",
        MAY_DECIDE,
        "Say what you found. A block stays until it is lifted on the player's page.",
        NoteForm,
        offered=lambda row, user: row.status == ReviewStatus.FLAGGED,
    )
    def close(self, request: Any, row: Review, note: str) -> str:
        close_flag(review=row, actor=request.user, note=note)
        return "The flag is closed."

    @admin.display(description="round")
    def short_id(self, row: Review) -> str:
        return short_id(row.round)

    def settled(self, row: Review) -> str:
        return cells.moment(row.round.settled_at)

    @admin.display(description="player")
    def owner(self, row: Review) -> str:
        return cells.link_to(row.round.player)

    def game(self, row: Review) -> str:
        return game_title(row.round.game)

    def stake(self, row: Review) -> str:
        return cells.amount(row.round.stake_cents)

    def payout(self, row: Review) -> str:
        return cells.amount(row.round.payout_cents)

    def multiple(self, row: Review) -> str:
        return cells.number(f"×{(row.round.payout_cents or 0) / row.round.stake_cents:,.2f}")

    @admin.display(description="status")
    def standing(self, row: Review) -> str:
        return cells.badge(row.get_status_display().lower())


def _on_to_the_next(request: HttpRequest, message: str) -> HttpResponse:
    oldest = Review.objects.filter(status=ReviewStatus.WAITING).order_by("pk").first()
    if oldest is None:
        return done(request, f"{message} No more are waiting.", cells.list_url(Review))
    return done(request, f"{message} This is the next one.", cells.page_url(Review, oldest.pk))
