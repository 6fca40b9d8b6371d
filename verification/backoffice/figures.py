"""Return to player, as the dashboard's charts and a player's record show it."""

from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html

from games.players.models import Player
from verification.backoffice import cells
from verification.backoffice.cells import Panel
from verification.reconciliation.checks.rtp import Line
from verification.reconciliation.reports import overview

CHART_DAYS = 30


@dataclass(frozen=True)
class Chart:
    title: str
    summary: str
    series: dict[str, list[Any]]


def rtp_charts() -> list[Chart]:
    """One for each game and rules version that was played in the last reconciled 30 days."""
    days = overview.daily_rtp(days=CHART_DAYS)
    charts = []
    for whole in days[-1].trailing if days else []:
        lines = [next((line for line in day.games if _same(line, whole)), None) for day in days]
        actual, expected, low, high = map(list, zip(*map(_point, lines), strict=True))
        labels = [f"{day.date.day} {day.date:%b}" for day in days]
        summary = format_html(
            "{} days: <b>{}</b>, expected {} ± {} {}",
            CHART_DAYS,
            *map(cells.percent, (whole.actual_rtp, whole.expected_rtp, whole.tolerance)),
            cells.badge(whole.verdict),
        )
        series = {"days": labels, "actual": actual, "expected": expected, "low": low, "high": high}
        charts.append(Chart(whole.title, summary, series))
    return charts


def record_panel(player: Player) -> Panel:
    rows = [
        (
            line.title,
            cells.count(line.rounds),
            cells.amount(line.turnover_cents),
            cells.amount(line.wins_cents),
            cells.percent(line.actual_rtp),
            cells.percent(line.expected_rtp),
            cells.percent(line.tolerance),
            cells.badge(line.verdict),
        )
        for line in overview.player_record(player.pk)
    ]
    note = (
        "Over their latest 10,000 rounds. Luck alone often gives “watch”, above all just after a "
        "large win; “investigate” is evidence."
    )
    return Panel(
        f"Record of {player} against expectation",
        columns=("Game", "Rounds", "Turnover", "Wins", "RTP", "Expected", "±", "Verdict"),
        rows=rows,
        note=note if rows else "They have not played yet.",
        wide=True,
    )


def _same(one: Line, other: Line) -> bool:
    return (one.game, one.rules_version) == (other.game, other.rules_version)


def _point(line: Line | None) -> tuple[float | None, ...]:
    if line is None or line.expected_rtp is None or line.tolerance is None:
        return None, None, None, None
    expected = line.expected_rtp
    return line.actual_rtp, expected, max(expected - line.tolerance, 0), expected + line.tolerance
