from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from games.rounds.models import Round
from games.wallet.models import Kind, Transfer
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.listing import ChoiceFilter, DayFilter, account_named
from verification.backoffice.cells import Panel


class KindFilter(ChoiceFilter):
    title = parameter_name = "kind"
    options = Kind.choices

    def narrow(self, queryset: QuerySet[Transfer], value: str) -> QuerySet[Transfer]:
        if value in (Kind.GRANT, Kind.REFILL, Kind.ADJUSTMENT):
            # These are rare, and saying that they have no round lets an index find them.
            queryset = queryset.filter(round_id=None)
        return queryset.filter(kind=value)


@admin.register(Transfer)
class TransferAdmin(OfficeAdmin):
    list_display = ("when", "owner", "kind", "between", "amount", "balance_after", "cause")
    list_filter = (KindFilter, DayFilter)
    search_help_text = "A player's name"
    related = ("player",)

    def search(self, queryset: QuerySet[Transfer], text: str) -> QuerySet[Transfer]:
        player = account_named(text)
        if player is None:
            return queryset.none()
        return queryset.filter(player=player).order_by("-created_at", "-pk")

    def panels(self, request: HttpRequest, row: Transfer) -> list[Panel]:
        facts = [
            ("When", self.when(row)),
            ("Player", self.owner(row)),
            ("Kind", row.get_kind_display()),
            ("Between", self.between(row)),
            ("Amount", self.amount(row)),
            ("Balance after", self.balance_after(row)),
            ("For", row.reason or self.cause(row)),
        ]
        return [Panel("Transfer", facts)]

    def when(self, row: Transfer) -> str:
        return cells.moment(row.created_at)

    @admin.display(description="player")
    def owner(self, row: Transfer) -> str:
        return cells.link_to(row.player)

    def between(self, row: Transfer) -> str:
        return _between(row)

    def amount(self, row: Transfer) -> str:
        return cells.amount(row.amount_cents)

    def balance_after(self, row: Transfer) -> str:
        return cells.amount(row.balance_after_cents)

    @admin.display(description="for")
    def cause(self, row: Transfer) -> str:
        if row.round_id is None:
            return Truncator(row.reason).chars(60)
        return cells.link(cells.page_url(Round, row.round_id), "its round")


def transfers_panel(title: str, transfers: Iterable[Transfer], **options: Any) -> Panel:
    rows = [
        (
            cells.link_to(transfer, cells.moment(transfer.created_at)),
            transfer.get_kind_display(),
            _between(transfer),
            cells.amount(transfer.amount_cents),
            cells.amount(transfer.balance_after_cents),
        )
        for transfer in transfers
    ]
    columns = ("When", "Kind", "Between", "Amount", "Balance after")
    return Panel(title, columns=columns, rows=rows, wide=True, **options)


def _between(transfer: Transfer) -> str:
    return f"{transfer.get_source_display()} → {transfer.get_target_display()}".lower()
