from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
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
from verification.backoffice.admin.base import OfficeAdmin, Operation, done
from verification.backoffice.admin.forms import AmountField, ReasonField
from verification.backoffice.admin.ledger import transfers_panel
from verification.backoffice.admin.listing import ChoiceFilter
from verification.backoffice.admin.rounds import short_id
from verification.backoffice.cells import Link, Panel
from verification.backoffice.figures import record_panel
from verification.backoffice.models import Adjustment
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
    options = [("blocked", "Blocked"), ("break", "On a break"), ("guest", "Guest")]

    def narrow(self, queryset: QuerySet[Player], value: str) -> QuerySet[Player]:
        conditions = {
            "blocked": Q(blocked_at__isnull=False),
            "break": Q(excluded_until__gt=clock.now()),
            "guest": Q(is_guest=True),
        }
        return queryset.filter(conditions.get(value, Q(pk__in=[])))


@admin.register(Player)
class PlayerAdmin(OfficeAdmin):
    list_display = ("username", "standing", "joined", "balance")
    list_filter = (StandingFilter,)
    search_help_text = "Any part of a name"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        players = super().get_queryset(request).filter(is_staff=False, is_superuser=False)
        return players.annotate(balance_cents=F("wallet__balance_cents"))

    def search(self, queryset: QuerySet[Player], text: str) -> QuerySet[Player]:
        return queryset.filter(username__icontains=Player.normalize_username(text))

    def panels(self, request: HttpRequest, row: Player) -> list[Panel]:
        now, name = clock.now(), row.username
        account = [
            ("Standing", self.standing(row)),
            ("Balance", self.balance(row)),
            ("Joined", self.joined(row)),
            ("Last signed in", cells.moment(row.last_login)),
            ("Blocked since", cells.moment(row.blocked_at)),
            ("Own break until", cells.moment(row.excluded_until) if _on_a_break(row) else None),
            *(
                (str(capfirst(str(limit))), cells.amount(cents))
                for limit in row.loss_limits.all()
                if (cents := limit.cents_at(now)) is not None
            ),
        ]
        pairs = row.seed_pairs.filter(state=State.ACTIVE).defer("sealed_seed")
        play = [
            *(("Active pair", cells.link_to(p, cells.code(p.server_seed_hash))) for p in pairs),
            *(("Open ride", cells.link_to(ride, short_id(ride))) for ride in row.rounds.open()),
        ]
        lists = {"Rounds": Round, "Seed pairs": SeedPair, "Payout reviews": Review}
        latest = row.transfers.order_by("-created_at", "-pk")[:10]
        ledger = Link("All transfers", cells.list_url(Transfer, q=name))
        return [
            Panel("Account", account, links=[Link("Events", cells.list_url(Event, q=name))]),
            Panel(
                "Play", play, links=[Link(t, cells.list_url(m, q=name)) for t, m in lists.items()]
            ),
            record_panel(row),
            transfers_panel("Latest transfers", latest, links=[ledger]),
        ]

    @Operation(
        "Adjust the balance",
        "backoffice.add_adjustment",
        "No money moves until another staff member approves it.",
        AdjustmentForm,
    )
    def adjust(self, request: Any, row: Player, **values: Any) -> HttpResponse:
        adjustment = request_adjustment(player_id=row.pk, actor=request.user, **values)
        message = "Requested. It waits for another staff member's approval."
        return done(request, message, cells.page_url(Adjustment, adjustment.pk))

    @Operation(
        "Issue a password-reset link",
        MAY_MANAGE,
        "Whoever holds the link can take the account, so make sure who is asking.",
        offered=lambda row, user: not row.is_guest,
    )
    @sensitive_variables()
    def reset_link(self, request: Any, row: Player, reason: str) -> HttpResponse:
        parts = issue_password_reset(player_id=row.pk, actor=request.user, reason=reason)
        return self.show_once(
            request,
            row,
            title=f"Password-reset link for {row}",
            secret=request.build_absolute_uri(reverse("lobby:reset_password", kwargs=parts)),
            advice="It works once, for 24 hours, and stops working if the player signs in first.",
        )

    @Operation(
        "Block",
        MAY_MANAGE,
        "The player cannot bet or ride on. They can still sign in, cash out and verify.",
        offered=lambda row, user: row.blocked_at is None,
        danger=True,
    )
    def block(self, request: Any, row: Player, reason: str) -> str:
        changed = block_player(player_id=row.pk, actor=request.user, reason=reason)
        return f"{row} is blocked." if changed else f"{row} was blocked already."

    @Operation(
        "Unblock",
        MAY_MANAGE,
        "Lifts the house's block. A break that the player chose runs to its end.",
        offered=lambda row, user: row.blocked_at is not None,
    )
    def unblock(self, request: Any, row: Player, reason: str) -> str:
        changed = unblock_player(player_id=row.pk, actor=request.user, reason=reason)
        return f"{row} is unblocked." if changed else f"{row} was not blocked."

    def standing(self, row: Player) -> str:
        return standing_of(row)

    def joined(self, row: Player) -> str:
        return cells.moment(row.date_joined)

    def balance(self, row: Any) -> str:
        return cells.amount(row.balance_cents)


def standing_of(player: Player) -> str:
    if player.blocked_at:
        return cells.badge("blocked")
    if _on_a_break(player):
        return cells.badge("on a break")
    return cells.badge("guest" if player.is_guest else "active")


def _on_a_break(player: Player) -> bool:
    return player.excluded_until is not None and clock.now() < player.excluded_until
