from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from games.rounds.models import Round
from games.wallet.models import Kind, Transfer
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.filters import ChoiceFilter, DayFilter
from verification.backoffice.cells import PLAYER, Panel, column

WHEN = column("when", cells.moment, "created_at")
MOVEMENT = (
    column("kind", Transfer.get_kind_display),
    column("between", lambda t: f"{t.get_source_display()} → {t.get_target_display()}".lower()),
    column("amount", cells.amount, "amount_cents"),
    column("balance after", cells.amount, "balance_after_cents"),
)


class KindFilter(ChoiceFilter):
    title = parameter_name = "kind"
    options = dict(Kind.choices)

    def narrow(self, queryset: QuerySet[Transfer], value: str) -> QuerySet[Transfer]:
        if value in (Kind.GRANT, Kind.REFILL, Kind.ADJUSTMENT):
            # These are rare, and saying that they have no round lets an index find them.
            queryset = queryset.filter(round_id=None)
        return queryset.filter(kind=value)


def _cause(row: Transfer) -> str:
    if row.round_id is None:
        return row.reason
    return cells.link(cells.page_url(Round, row.round_id), "its round")


@admin.register(Transfer)
class TransferAdmin(OfficeAdmin):
    list_display = (WHEN, PLAYER, *MOVEMENT, column("for", _cause))
    list_filter = (KindFilter, DayFilter)
    search_help_text = "A player's name"
    related = ("player",)
    fieldsets = cells.fieldset("Transfer", *list_display)

    def search(self, queryset: QuerySet[Transfer], text: str) -> QuerySet[Transfer]:
        return super().search(queryset, text).order_by("-created_at", "-pk")


def transfers_panel(title: str, transfers: Iterable[Transfer], **options: Any) -> Panel:
    columns = (column("when", lambda row: cells.link_to(row, WHEN(row))), *MOVEMENT)
    return cells.table(title, columns, transfers, **options)
