"""The back office's front page."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.urls import reverse
from django.utils.html import format_html

from games.house import heartbeats
from games.rounds.contract import GAMES
from games.storage import clock
from verification.backoffice import cells
from verification.backoffice.attention import Item, needing_attention
from verification.backoffice.cells import Panel
from verification.backoffice.figures import rtp_charts
from verification.backoffice.today import todays_sums

_WORKERS = {"main": "Main", "odds": "Odds lab"}


def add_dashboard(request: Any, context: dict[str, Any]) -> dict[str, Any]:
    seen = heartbeats.last_seen()
    workers = Panel("Workers", [(_WORKERS[queue], _last_ran(at)) for queue, at in seen.items()])
    attention = needing_attention(request.user)
    if not heartbeats.is_recent(seen["main"]):
        text = "The worker is silent: reveals, reviews and reports are waiting for it"
        attention.insert(0, Item(text, reverse("readyz"), urgent=True))
    context |= {"attention": attention, "panels": [workers], "series": []}
    if not request.user.has_perm("reconciliation.view_report"):
        return context

    sums, charts = todays_sums(), rtp_charts()
    rows = [(GAMES[game].title, *_totals([own])) for game, own in sums.items()]
    names = ("Rounds", "Stakes", "Payouts", "GGR")
    today = Panel(
        f"Today, {clock.business_date(clock.now())}, by game",
        columns=("Game", *names),
        rows=rows,
        note="" if rows else "No round has settled yet today.",
    )
    return context | {
        "figures": [(f"{n} today", v) for n, v in zip(names, _totals(sums.values()), strict=True)],
        "panels": [today, workers],
        "charts": charts,
        "series": [chart.series for chart in charts],
    }


def _totals(games: Collection[list[int]]) -> tuple[str, ...]:
    rounds, stakes, payouts = (sum(game[place] for game in games) for place in range(3))
    return cells.count(rounds), *map(cells.amount, (stakes, payouts, stakes - payouts))


def _last_ran(seen_at: datetime | None) -> str:
    state = cells.badge("ok" if heartbeats.is_recent(seen_at) else "silent")
    if seen_at is None:
        return format_html("{} has never run", state)
    return format_html("{} last ran {}", state, cells.moment(seen_at))
