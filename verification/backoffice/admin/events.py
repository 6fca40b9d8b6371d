import json
import re
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst

from games.house.access import subject_of
from games.house.models import Event
from games.players.models import Player
from verification.backoffice import cells
from verification.backoffice.admin.base import OfficeAdmin
from verification.backoffice.admin.listing import ChoiceFilter, DayFilter, account_named
from verification.backoffice.cells import Panel

_LONG_ID = re.compile(r"([0-9a-f]{8})[0-9a-f-]{28,}")


class ActorFilter(ChoiceFilter):
    title = "who"
    parameter_name = "who"
    options = [("staff", "Staff"), ("house", "The house")]

    def narrow(self, queryset: QuerySet[Event], value: str) -> QuerySet[Event]:
        if value == "house":
            return queryset.filter(actor=None)
        staff = Player.objects.filter(is_staff=True).values_list("pk", flat=True)
        return queryset.filter(actor__in=list(staff))


@admin.register(Event)
class EventAdmin(OfficeAdmin):
    list_display = ("when", "who", "what", "about", "why", "change")
    list_filter = (ActorFilter, DayFilter)
    search_help_text = "Name, action, round id or commitment"
    related = ("actor",)

    def search(self, queryset: QuerySet[Event], text: str) -> QuerySet[Event]:
        action = text.lower().replace(" ", "_")
        if Event.objects.filter(action=action).exists():
            # By itself, so that its index gives the order too: some actions fill most of the log.
            return queryset.filter(action=action)
        found = Q(subject__in=[text, f"pair {text.lower()}", f"round {text.lower()}"])
        if account := account_named(text):
            found |= Q(actor=account) | Q(subject=subject_of(account))
        return queryset.filter(found)

    def panels(self, request: HttpRequest, row: Event) -> list[Panel]:
        facts = [
            ("When", self.when(row)),
            ("Who", self.who(row)),
            ("What", self.what(row)),
            ("About", cells.link(cells.list_url(Event, q=row.subject), row.subject)),
            ("Why", row.reason),
        ]
        rows = [(capfirst(name), *values) for name, *values in _changes(row)]
        change = Panel("Before and after", columns=("Field", "Before", "After"), rows=rows)
        return [Panel("Event", facts), *([change] if rows else [])]

    def when(self, row: Event) -> str:
        return cells.moment(row.created_at)

    def who(self, row: Event) -> str:
        return row.actor.username if row.actor else "The house"

    def what(self, row: Event) -> str:
        words = capfirst(row.action.replace("_", " "))
        return cells.link(cells.list_url(Event, q=row.action), words)

    def about(self, row: Event) -> str:
        short = _LONG_ID.sub(r"\1…", row.subject)
        return cells.link(cells.list_url(Event, q=row.subject), Truncator(short).chars(32))

    def why(self, row: Event) -> str:
        return Truncator(row.reason).chars(50)

    def change(self, row: Event) -> str:
        parts = (
            f"{name}: {' → '.join(filter(None, (before, after)))}"
            for name, before, after in _changes(row)
            if before != after
        )
        return Truncator("; ".join(parts)).chars(60)


def _changes(event: Event) -> list[tuple[str, str, str]]:
    before, after = event.before or {}, event.after or {}
    return [
        (name.replace("_", " "), _text(before.get(name)), _text(after.get(name)))
        for name in before | after
    ]


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return json.dumps(value, ensure_ascii=False)
