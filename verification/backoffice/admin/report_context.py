"""What the admin's pages show."""

from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import TruncMonth

from verification.reconciliation.exports import reported
from verification.reconciliation.exports.sheets import Sheet, is_number, shown
from verification.reconciliation.models import ALARMING, MonthClose, Report
from verification.reconciliation.reports import approvals, periods, schedule
from verification.reconciliation.reports.figures import Figures
from verification.reconciliation.reports.overview import unresolved_reports

Context = dict[str, Any]

_TONES = {"ok": "good", "watch": "warn", "investigate": "bad", "failed": "bad"}


def report_page(report: Report) -> Context:
    period = periods.of_report(report)
    versions = list(
        Report.objects.filter(date=report.date)
        .select_related("requested_by", "sign_off__actor")
        .prefetch_related("month_closes")
        .order_by("version")
    )
    earlier = [each for each in versions if each.version < report.version]
    tables = [reported.balances(period)]
    if period.figures.has_play:
        tables = [*_halves(reported.games(period)), *tables]
    if period.figures.bet_kinds:
        tables.append(reported.bet_kinds(period))
    if period.figures.trailing:
        trailing = reported.trailing(period)
        tables.append(replace(_halves(trailing)[1], title=trailing.title))
    context = {
        "title": str(report),
        "report": report,
        "tone": _TONES[report.status],
        "figures": period.figures,
        "tables": list(map(drawn, tables)),
        "resolutions": drawn(reported.resolutions(period)),
        "versions": versions,
        "is_latest": report in versions[-1:],
        "restates": next((each for each in earlier if each.month_closes.all()), None),
        "being_rerun": approvals.is_being_rerun(report.date),
        "unresolved": unresolved_reports().filter(date=report.date).exists(),
        "alarmed": any(each.status in ALARMING for each in versions),
        "period_query": {"date": report.date.isoformat(), "version": report.version or ""},
    }
    if earlier:
        rows = reported.change_rows(earlier[-1], report)
        title = f"What changed from version {earlier[-1].version}"
        changed = Sheet(title, ("Figure", "Before", "After"), rows, if_empty="Nothing changed.")
        context["changes"] = drawn(changed)
    return context


def month_page(month: date) -> Context:
    closed_or_latest = periods.of_month(month)
    first, last = closed_or_latest.first, closed_or_latest.last
    latest = periods.of_range(first, last)
    restated = {pinned.date for pinned, _ in closed_or_latest.restatements}
    unresolved = set(unresolved_reports().values_list("date", flat=True))
    last_closed = schedule.last_closed_day()
    days = [
        {
            "date": day,
            "report": report,
            "open": day > last_closed,
            "restated": day in restated,
            "unresolved": day in unresolved,
            "tone": report and _TONES[report.status],
            "figures": report and Figures.from_json(report.figures),
        }
        for day, report in reversed(latest.days)
    ]
    opened = schedule.first_day() or first
    tables = _halves(reported.games(closed_or_latest)) if closed_or_latest.figures.has_play else []
    if restated:
        tables.insert(0, reported.restatements(closed_or_latest))
    return {
        "title": f"Daily reports, {first:%B %Y}",
        "month": closed_or_latest,
        "days": days,
        "can_be_signed": any(
            report.date not in unresolved and not hasattr(report, "sign_off")
            for report in latest.reports
        ),
        "figures": closed_or_latest.figures,
        "tables": list(map(drawn, tables)),
        "obstacle": approvals.obstacle_to_closing(closed_or_latest),
        "previous": first - schedule.ONE_DAY if opened < first else None,
        "next": last + schedule.ONE_DAY if last < schedule.today() else None,
        "period_query": {"month": f"{first:%Y-%m}"},
    }


def months_page() -> Context:
    pinned = Report.objects.filter(date=OuterRef("date"), month_closes__isnull=False)
    months = (
        Report.objects.latest_versions()
        .values(month=TruncMonth("date"))
        .annotate(
            days=Count("pk"),
            signed=Count("sign_off"),
            alarming=Count("pk", filter=Q(status__in=ALARMING)),
            restated=Count("pk", filter=Exists(pinned.filter(version__lt=OuterRef("version")))),
        )
        .order_by("-month")
    )
    closes = {close.month: close for close in MonthClose.objects.select_related("actor")}
    rows = [{**month, "close": closes.get(month["month"])} for month in months]
    return {"title": "Months", "months": rows}


def drawn(table: Sheet) -> Context:
    rows = list(table.rows)
    columns = zip(*rows, strict=True) if rows else [()] * len(table.headings)
    numeric = [all(is_number(cell) or cell is None for cell in cells) for cells in columns]
    return {
        "table": table,
        "headings": list(zip(table.headings, numeric, strict=True)),
        "rows": [
            [
                (shown(cell), right, _TONES.get(str(cell)) if heading == "Verdict" else None)
                for cell, right, heading in zip(row, numeric, table.headings, strict=True)
            ]
            for row in rows
        ],
    }


def _halves(games: Sheet) -> list[Sheet]:
    """A table of games is too wide for a page: its takings, and then its return to player."""
    split = games.headings.index("Bets")
    headings, *rows = [(*row[:2], *row[split:]) for row in (games.headings, *games.rows)]
    return [
        replace(games, headings=games.headings[:split], rows=[row[:split] for row in games.rows]),
        replace(games, title="Return to player", headings=list(map(str, headings)), rows=rows),
    ]
