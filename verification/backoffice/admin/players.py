from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.views.decorators.debug import sensitive_variables

from games.house.access import block_player, issue_password_reset, unblock_player
from games.house.models import MAX_SETTING_CENTS, Event
from games.players.models import Player
from games.rounds.models import Round
from games.seeds.models import SeedPair, State
from games.storage import clock
from games.wallet.models import Transfer
from verification.backoffice import cells
from verification.backoffice.adjustments import request_adjustment
from verification.backoffice.admin.actions import FormAction
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.filters import ChoiceFilter
from verification.backoffice.admin.forms import AmountField, ReasonField
from verification.backoffice.admin.ledger import transfers_panel
from verification.backoffice.admin.rounds import GAME, ROUND
from verification.backoffice.cells import Panel, column
from verification.backoffice.figures import record_panel
from verification.backoffice.models import Adjustment
from verification.backoffice.submissions import Outcome
from verification.reviews.models import Review

MAY_MANAGE = "players.change_player"


class AdjustmentForm(forms.Form):
    amount_cents = AmountField(
        label="Amount",
        least_cents=-MAX_SETTING_CENTS,
        help_text="25.00 adds to the balance; -25.00 takes from it.",
    )
    reason = ReasonField(help_text="Kept in the event log and in the player's ledger.")


class StandingFilter(ChoiceFilter):
    title = parameter_name = "standing"
    options = {"blocked": "Blocked", "break": "On a break", "guest": "Guest"}

    def narrow(self, queryset: QuerySet[Player], value: str) -> QuerySet[Player]:
        conditions = {
            "blocked": Q(blocked_at__isnull=False),
            "break": Q(excluded_until__gt=clock.now()),
            "guest": Q(is_guest=True),
        }
        return queryset.filter(conditions.get(value, Q(pk__in=[])))


def standing_of(player: Player) -> str:
    if player.blocked_at:
        return format_html("{} since {}", cells.badge("blocked"), cells.moment(player.blocked_at))
    return _own_break(player) or cells.badge("guest" if player.is_guest else "active")


def _own_break(player: Player) -> str:
    if player.excluded_until is None or player.excluded_until <= clock.now():
        return ""
    until = cells.moment(player.excluded_until)
    return format_html("{} until {}", cells.badge("on a break"), until)


def _lists(player: Player) -> str:
    models = {"Events": Event, "Rounds": Round, "Seed pairs": SeedPair, "Payout reviews": Review}
    return cells.links({name: cells.list_url(model, q=player) for name, model in models.items()})


SUMMARY = (
    column("standing", standing_of),
    column("joined", cells.moment, "date_joined"),
    column("balance", cells.amount, "balance_cents"),
)


@admin.register(Player)
class PlayerAdmin(OfficeAdmin):
    list_display = ("username", *SUMMARY)
    list_filter = (StandingFilter,)
    search_help_text = "Any part of a name"
    fieldsets = cells.fieldset(
        "Account",
        *SUMMARY,
        column("last signed in", cells.moment, "last_login"),
        column("see also", _lists),
    )
    actions_detail = ("adjust", "reset_link", "block", "unblock")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        players = super().get_queryset(request).filter(is_staff=False, is_superuser=False)
        return players.annotate(balance_cents=F("wallet__balance_cents"))

    def search(self, queryset: QuerySet[Player], text: str) -> QuerySet[Player]:
        return queryset.filter(username__icontains=Player.normalize_username(text))

    def panels(self, row: Player) -> list[Panel]:
        pairs = row.seed_pairs.filter(state=State.ACTIVE).defer("sealed_seed")
        play = [
            *(("Active pair", cells.link_to(p, cells.code(p.server_seed_hash))) for p in pairs),
            *((f"In play: {GAME(r)}", cells.link_to(r, ROUND(r))) for r in row.rounds.open()),
            # A block hides the break in the player's standing.
            ("Own break", _own_break(row) if row.blocked_at else ""),
            *(
                (str(capfirst(str(limit))), cells.amount(cents))
                for limit in row.loss_limits.all()
                if (cents := limit.cents_at(clock.now())) is not None
            ),
        ]
        latest = row.transfers.order_by("-created_at", "-pk")[:10]
        ledger = {"All transfers": cells.list_url(Transfer, q=row)}
        transfers = transfers_panel("Latest transfers", latest, links=ledger)
        return [Panel("Play", play), record_panel(row), transfers]

    @FormAction(
        "Adjust the balance",
        "backoffice.add_adjustment",
        "No money moves until another staff member approves it.",
        AdjustmentForm,
    )
    def adjust(self, request: Any, row: Player, **values: Any) -> Outcome:
        adjustment = request_adjustment(player_id=row.pk, actor=request.user, **values)
        message = "Requested. It waits for another staff member's approval."
        return Outcome(message, cells.page_url(Adjustment, adjustment.pk))

    @FormAction(
        "Issue a password-reset link",
        MAY_MANAGE,
        "Whoever holds the link can take the account, so make sure who is asking.",
        offered=lambda row, user: not row.is_guest,
    )
    @sensitive_variables()
    def reset_link(self, request: Any, row: Player, reason: str) -> Outcome:
        parts = issue_password_reset(player_id=row.pk, actor=request.user, reason=reason)
        link = request.build_absolute_uri(reverse("lobby:reset_password", kwargs=parts))
        advice = f"It works once, for 24 hours, and stops working if {row} signs in first."
        return Outcome(advice, secret=link)

    @FormAction(
        "Block",
        MAY_MANAGE,
        "The player cannot bet or ride on. They can still sign in, cash out and verify.",
        offered=lambda row, user: row.blocked_at is None,
        danger=True,
    )
    def block(self, request: Any, row: Player, reason: str) -> Outcome:
        changed = block_player(player_id=row.pk, actor=request.user, reason=reason)
        return Outcome(f"{row} is blocked." if changed else f"{row} was blocked already.")

    @FormAction(
        "Unblock",
        MAY_MANAGE,
        "Lifts the house's block. A break that the player chose runs to its end.",
        offered=lambda row, user: row.blocked_at is not None,
    )
    def unblock(self, request: Any, row: Player, reason: str) -> Outcome:
        changed = unblock_player(player_id=row.pk, actor=request.user, reason=reason)
        return Outcome(f"{row} is unblocked." if changed else f"{row} was not blocked.")
