"""What the admin's pages show."""

from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import TruncMonth

from verification.reconciliation import periods, schedule, signing
from verification.reconciliation.exports import reported
from verification.reconciliation.exports.tables import Table, is_number, shown
from verification.reconciliation.figures import Figures
from verification.reconciliation.models import ALARMING, MonthClose, Report
from verification.reconciliation.overview import unresolved_reports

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
    tables = [reported.games, reported.balances, reported.bet_kinds, reported.trailing]
    context = {
        "title": str(report),
        "report": report,
        "tone": _TONES[report.status],
        "figures": period.figures,
        "tables": [drawn(table(period)) for table in tables],
        "resolutions": drawn(reported.resolutions(period)),
        "versions": versions,
        "is_latest": report in versions[-1:],
        "restates": next((each for each in earlier if each.month_closes.all()), None),
        "being_rerun": signing.is_being_rerun(report.date),
        "unresolved": unresolved_reports().filter(date=report.date).exists(),
        "alarmed": any(each.status in ALARMING for each in versions),
        "period_query": {"date": report.date.isoformat(), "version": report.version or ""},
    }
    if earlier:
        rows = reported.change_rows(earlier[-1], report)
        title = f"What changed from version {earlier[-1].version}"
        changed = Table(title, ("Figure", "Before", "After"), rows, if_empty="Nothing changed.")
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
    tables = [reported.games(closed_or_latest)]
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
        "tables": [drawn(replace(table, title=f"{table.title}, {first:%B}")) for table in tables],
        "obstacle": signing.obstacle_to_closing(closed_or_latest),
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


def drawn(table: Table) -> Context:
    rows = list(table.rows)
    numeric = [any(map(is_number, cells)) for cells in zip(table.headings, *rows, strict=True)]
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
