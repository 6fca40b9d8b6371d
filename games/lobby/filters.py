"""The filters of the history and the statement."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from games.rounds.contract import GAMES
from games.storage import clock
from games.web.wording import translated

_RESULTS = {
    "ahead": (_("Won"), Q(payout_cents__gt=F("stake_cents"))),
    "even": (_("Broke even"), Q(payout_cents=F("stake_cents"))),
    "behind": (_("Lost"), Q(payout_cents__lt=F("stake_cents"))),
    "open": (_("Still open"), Q(settled_at__isnull=True)),
}


def _day_field(label: StrOrPromise) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": _("Type a date as year-month-day.")},
        validators=[MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        widget=forms.DateInput({"type": "date"}),
    )


class DaysForm(forms.Form):
    first_day = _day_field(_("From"))
    last_day = _day_field(_("To"))

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first_day"), self.cleaned_data.get("last_day")
        if first and last and last < first:
            self.add_error("last_day", _("This is before the first day."))
        return self.cleaned_data

    def within_days(self, rows: QuerySet[Any], time: str = "created_at") -> QuerySet[Any]:
        if not self.is_valid():
            return rows.none()
        if first := self.cleaned_data["first_day"]:
            rows = rows.filter(**{f"{time}__gte": clock.day_start(first)})
        if last := self.cleaned_data["last_day"]:
            rows = rows.filter(**{f"{time}__lt": clock.day_bounds(last)[1]})
        return rows


class RoundsForm(DaysForm):
    game = forms.ChoiceField(
        label=_("Game"),
        required=False,
        choices=lambda: [
            ("", _("All games")),
            *((game.name, translated(game.title)) for game in GAMES.values()),
        ],
    )
    result = forms.ChoiceField(
        label=_("Result"),
        required=False,
        choices=[
            ("", _("Any result")),
            *((name, label) for name, (label, _rounds) in _RESULTS.items()),
        ],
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
