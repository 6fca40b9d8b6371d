"""What staff do to reports: sign a day off, close a month, rerun a day, record what was found."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from django.db import IntegrityError, transaction

from games.core.refusals import Code, Refusal
from games.house.events import record_event
from games.house.reasons import clean_reason, optional_note
from games.players.models import Player
from games.storage import clock
from verification.reconciliation.models import (
    ALARMING,
    MonthClose,
    Report,
    Resolution,
    Run,
    SignOff,
)
from verification.reconciliation.reports import periods, schedule
from verification.reconciliation.reports.overview import unresolved_reports
from verification.reconciliation.reports.recheck import recheck_days


def obstacle_to_signing(report: Report) -> str | None:
    if hasattr(report, "sign_off"):
        return f"{report.date} is already signed off."
    if report.date > schedule.last_closed_day():  # A clock that ran ahead leaves such reports.
        return f"{report.date} has not ended."
    if Report.objects.filter(date=report.date, version__gt=report.version).exists():
        return f"{report.date} has a later version. Read that one, and sign it off."
    if unresolved_reports().filter(date=report.date).exists():
        return f"{report.date} can be signed off once an operator records what they found."
    return None


# Long enough that a large month, whose request timed out, goes on where it stopped.
RECHECK_LASTS = timedelta(minutes=30)


def sign_off(*, report: Report, actor: Player, note: str = "") -> None:
    if obstacle := obstacle_to_signing(report):
        raise _refused(obstacle)
    note = optional_note(note)
    with _only_once(f"{report.date} is already signed off."):
        SignOff.objects.create(report=report, actor=actor, note=note)
        record_event(
            actor=actor,
            action="report_signed_off",
            subject=str(report),
            reason=note,
            before={"signed_off": False},
            after={"signed_off": True, "status": report.status},
        )


def obstacle_to_closing(month: periods.Period) -> str | None:
    if month.close:
        return f"{month.close} is already closed."
    if month.last > schedule.last_closed_day():
        return "The month has not ended."
    if month.missing:
        return f"These days have no report yet: {schedule.describe_days(month.missing)}."
    if not month.reports:
        return "The house had not opened in this month."
    if unsigned := [report.date for report in month.reports if not hasattr(report, "sign_off")]:
        return f"These days are not signed off yet: {schedule.describe_days(unsigned)}."
    return None


def recheck_before_closing(month: date) -> None:
    """Call it outside a transaction: it takes as long as the days did, and stores what it finds."""
    period = periods.of_month(month)
    if obstacle_to_closing(period) is None:
        list(recheck_days(period.first, period.last, unless_since=clock.now() - RECHECK_LASTS))


def close_month(*, month: date, actor: Player, note: str = "") -> None:
    """Pins the versions that were signed off. A later rerun shows as a restatement."""
    recheck_before_closing(month)
    period, note = periods.of_month(month), optional_note(note)
    if obstacle := obstacle_to_closing(period):
        raise _refused(obstacle)
    with _only_once("The month is already closed."):
        close = MonthClose.objects.create(month=period.first, actor=actor, note=note)
        close.reports.add(*period.reports)
        record_event(
            actor=actor,
            action="month_closed",
            subject=str(close),
            reason=note,
            before={"closed": False},
            after={"closed": True, "versions": {str(r.date): r.version for r in period.reports}},
        )


def request_rerun(*, day: date, actor: Player, reason: str) -> None:
    """Orders a new version of the day's report. The workers' next sweep makes it."""
    run = schedule.next_run(day, actor=actor, reason=clean_reason(reason))
    if run.version == 1:
        raise _refused(f"{day} has no report to rerun.")
    with _only_once(f"{day} is already being rerun."):
        run.save()
        record_event(
            actor=actor,
            action="rerun_requested",
            subject=f"Report for {day}",
            reason=run.reason,
            before={"version": run.version - 1},
            after={"version": run.version},
        )


@transaction.atomic
def resolve(*, report: Report, actor: Player, note: str) -> None:
    """Records what was found. That answers this version and earlier ones, never a later alarm."""
    note = clean_reason(note, name="note")
    later = Report.objects.filter(date=report.date, version__gt=report.version)
    if alarm := later.filter(status__in=ALARMING).first():
        raise _refused(f"{report.date} has a later version that says “{alarm.status}”. Use that.")
    Resolution.objects.create(report=report, actor=actor, note=note)
    record_event(
        actor=actor,
        action="report_resolved",
        subject=str(report),
        reason=note,
        after={"status": report.status},
    )


def is_being_rerun(day: date) -> bool:
    return Run.objects.filter(date=day).exists()


@contextmanager
def _only_once(otherwise: str) -> Iterator[None]:
    """A transaction in which a unique constraint decides between two who act at once."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise _refused(otherwise) from None


def _refused(detail: str) -> Refusal:
    return Refusal(Code.INVALID_REQUEST, detail)
