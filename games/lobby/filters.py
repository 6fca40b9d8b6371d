"""The filters of the history and the statement."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import F, Q, QuerySet

from games.rounds.contract import GAMES
from games.rounds.history import Row
from games.storage import clock

_RESULTS = {
    "ahead": ("Won", Q(payout_cents__gt=F("stake_cents"))),
    "even": ("Broke even", Q(payout_cents=F("stake_cents"))),
    "behind": ("Lost", Q(payout_cents__lt=F("stake_cents"))),
    "open": ("Still open", Q(settled_at__isnull=True)),
}


def _day_field(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": "Type a date as year-month-day."},
        validators=[MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        widget=forms.DateInput({"type": "date"}),
    )


class DaysForm(forms.Form):
    first_day = _day_field("From")
    last_day = _day_field("To")

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first_day"), self.cleaned_data.get("last_day")
        if first and last and last < first:
            self.add_error("last_day", "This is before the first day.")
        return self.cleaned_data

    def within_days(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        if not self.is_valid():
            return rows.none()
        if first := self.cleaned_data["first_day"]:
            rows = rows.filter(created_at__gte=clock.day_start(first))
        if last := self.cleaned_data["last_day"]:
            rows = rows.filter(created_at__lt=clock.day_bounds(last)[1])
        return rows


class RoundsForm(DaysForm):
    game = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "All games"), *((game.name, game.title) for game in GAMES.values())],
    )
    result = forms.ChoiceField(
        required=False,
        choices=[("", "Any result"), *((name, label) for name, (label, _) in _RESULTS.items())],
    )
    field_order = ["game", "result"]

    def matching(self) -> Q:
        wanted = Q()
        if self.is_valid():
            if game := self.cleaned_data["game"]:
                wanted &= Q(game=game)
            if result := self.cleaned_data["result"]:
                wanted &= _RESULTS[result][1]
        return wanted
