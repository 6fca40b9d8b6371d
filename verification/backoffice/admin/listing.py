"""Lists that cost the same however long their table is, and the filters above them."""

import re
from datetime import date
from typing import Any, ClassVar

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from unfold.views import ChangeList

from games.core.refusals import quoted
from games.players.models import Player
from games.storage import clock

MAX_PAGE = 2000
MAX_SEARCH_LENGTH = 200
SHORTEST_PREFIX = 8


class UncountedList(ChangeList):
    """Reads one row more than a page to learn whether another follows, and never counts."""

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        # `?o=` is ignored. A filter or a search chooses the order that its index has.
        return list(queryset.query.order_by)

    def get_results(self, request: HttpRequest) -> None:
        page: int = min(max(self.page_num, 1), MAX_PAGE)  # type: ignore[has-type]
        start = (page - 1) * self.list_per_page
        rows = list(self.queryset[start : start + self.list_per_page + 1])
        self.page_num, self.result_list = page, rows[: self.list_per_page]
        self.result_count = self.full_result_count = len(self.result_list)
        self.show_admin_actions, self.multi_page, self.can_show_all = True, False, False
        more = len(rows) > self.list_per_page and page < MAX_PAGE
        self.previous_url = self.get_query_string({"p": page - 1}) if page > 1 else ""
        self.next_url = self.get_query_string({"p": page + 1}) if more else ""


class ChoiceFilter(admin.SimpleListFilter):
    """Offers fixed choices, so that drawing it takes no query."""

    options: ClassVar[Any]

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return self.options

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        value = self.value()
        return self.narrow(queryset, value) if value else queryset

    def narrow(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        return queryset.filter(**{str(self.parameter_name): value})


def choice_filter(field: str, choices: Any) -> type[ChoiceFilter]:
    class FieldFilter(ChoiceFilter):
        title = parameter_name = field
        options = choices

    return FieldFilter


class DayFilter(admin.SimpleListFilter):
    title = parameter_name = "day"
    field = "created_at"
    takes_a_date = True

    def has_output(self) -> bool:
        return True

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return ()

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (text := self.value()):
            return queryset
        if day := parse_day(text):
            return on_day(queryset, self.field, day)
        messages.error(request, f"{quoted(text)} is not a date such as 2031-01-31.")
        return queryset.none()


def on_day(queryset: QuerySet[Any], field: str, day: date) -> QuerySet[Any]:
    start, end = clock.day_bounds(day)
    within = queryset.filter(**{f"{field}__gte": start, f"{field}__lt": end})
    return within.order_by(f"-{field}", "-pk")


def parse_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", text) else None
    except ValueError:
        return None


def account_named(name: str) -> Player | None:
    return Player.objects.filter(username__iexact=Player.normalize_username(name)).first()


def hex_prefix(field: str, text: str, length: int) -> Q:
    """A range, which any index serves. Matches nothing unless the text could begin such a value."""
    digits = text.lower().replace("-", "").removesuffix("…")
    if not re.fullmatch(rf"[0-9a-f]{{{SHORTEST_PREFIX},{length}}}", digits):
        return Q(pk__in=[])
    return Q(**{f"{field}__range": (digits.ljust(length, "0"), digits.ljust(length, "f"))})
